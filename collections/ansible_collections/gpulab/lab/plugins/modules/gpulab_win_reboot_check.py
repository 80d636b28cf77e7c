"""Only documentation. The code is in plugins/action/gpulab_win_reboot_check.py."""

DOCUMENTATION = """
module: gpulab_win_reboot_check
short_description: Decide whether a Windows host may be rebooted now
description:
  - It does not reboot. It records on the PC that a reboot is due, and gives a warning if the reboot
    has to wait.
  - Whatever O(policy) says, there is no reboot if Ansible itself runs on that PC, if this run has
    rebooted it twice, or if a reboot since the last installer did not help.
author: The gpulab authors (!UNKNOWN)
extends_documentation_fragment:
  - gpulab.lab.common
attributes:
  check_mode:
    support: none
options:
  reboot:
    description: >-
      The value C(plan.reboot) from M(gpulab.lab.gpulab_win_plan) or M(gpulab.lab.gpulab_wsl_plan).
    type: dict
    required: true
  policy:
    description: >-
      When a reboot is allowed. V(when-idle) means that nobody is logged on and that no program uses
      the GPU or WSL.
    type: str
    required: true
    choices: [never, when-idle, always]
  done:
    description: How many times this run has rebooted the host.
    type: int
    required: true
"""

EXAMPLES = """
- name: See whether the PC may be rebooted
  gpulab.lab.gpulab_win_reboot_check:
    reboot: "{{ probe.plan.reboot }}"
    policy: when-idle
    done: 0
  register: decision
"""

RETURN = """
allowed:
  description: Whether the host may be rebooted now.
  type: bool
  returned: success
reason:
  description: Why it may not, or null.
  type: str
  returned: success
"""
