"""Only documentation. The code is in plugins/action/gpulab_win_verify.py."""

DOCUMENTATION = """
module: gpulab_win_verify
short_description: Check that an environment computes correctly on a Windows host
description:
  - Checks the driver, the libraries, the results of real computations and the speed.
  - The task fails unless the status is C(ready) or C(cpu-only). It never reports a change.
  - The checks run as the task's account. Use C(become) to check as an account without privileges.
author: The gpulab authors (!UNKNOWN)
extends_documentation_fragment:
  - gpulab.lab.common
attributes:
  check_mode:
    support: none
options:
  environment:
    description: >-
      The environment to check, as C(gpulab generate) describes it. Without it, the Python that
      C(python) in O(job) names is checked.
    type: dict
  checker:
    description: The text of each file of the checker, by file name.
    type: dict
    required: true
  job:
    description: >-
      The checker's settings, which are C(python), C(frameworks), C(device_ids), C(timeout),
      C(benchmark) and C(benchmark_seconds). The role C(gpulab.lab.verify) makes them from its
      variables.
    type: dict
    required: true
"""

EXAMPLES = """
- name: Check the environment intro
  gpulab.lab.gpulab_win_verify:
    environment: "{{ gpulab_environments.intro }}"
    checker: "{{ checker_files }}"
    job: "{{ checker_settings }}"
"""

RETURN = """
gpulab_report:
  description: >-
    The report, under the environment's name, or under C(python) if there is no O(environment).
    Among other things it has C(status), the checks that C(passed), the C(causes) of a failure,
    C(warnings) and C(benchmark).
  type: dict
  returned: when the check has run, also if it failed
"""
