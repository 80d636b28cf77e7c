"""Only documentation. The code is in plugins/action/gpulab_wsl_step.py."""

DOCUMENTATION = """
module: gpulab_wsl_step
short_description: Do one step with gpulab's WSL distribution, as its owner
description:
  - If the variable C(gpulab_wsl_password) is set, it logs on as the owner with that password.
    Otherwise Ansible must connect as the owner. The task's C(become) is ignored.
  - Each of these steps reports a change.
author: The gpulab authors (!UNKNOWN)
extends_documentation_fragment:
  - gpulab.lab.common
attributes:
  check_mode:
    support: partial
    details: These steps do nothing and report no change.
options:
  owner:
    description: >-
      The value C(plan.owner) from M(gpulab.lab.gpulab_wsl_plan). It names the distribution and its
      account.
    type: dict
    required: true
  rules:
    description: >-
      The rules for Windows hosts, which C(gpulab generate) writes into C(playbooks/vars/lab.yml).
    type: dict
    required: true
  step:
    description:
      - V(import) creates the distribution from O(image), unless it exists.
      - V(configure) updates the account's C(.wslconfig).
      - V(terminate) stops the distribution.
      - V(export) writes the distribution to O(image).
      - V(unregister) deletes the distribution with every file in it.
    type: str
    required: true
  image:
    description: The file on the host that V(import) reads or V(export) writes.
    type: str
  tree:
    description: For V(export), the plan's record of the folder that holds O(image).
    type: dict
  unless_running:
    description: Whether V(unregister) refuses a distribution that is running.
    type: bool
    default: true
"""

EXAMPLES = """
- name: Stop the distribution, so that it reads wsl.conf again
  gpulab.lab.gpulab_wsl_step:
    step: terminate
    owner: "{{ probe.plan.owner }}"
    rules: "{{ wsl2_windows_rules }}"
"""

RETURN = ""
