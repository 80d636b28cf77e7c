"""Only documentation. The code is in plugins/action/gpulab_awake.py."""

DOCUMENTATION = """
module: gpulab_awake
short_description: Keep a Linux or Windows host from sleeping
description:
  - No power setting is changed, and a reboot lets the host sleep again. On Linux it needs root.
  - It never reports a change. If the host cannot be kept awake, there is a warning and the run
    continues.
author: The gpulab authors (!UNKNOWN)
extends_documentation_fragment:
  - gpulab.lab.common
attributes:
  check_mode:
    support: none
options:
  hours:
    description: How long the host stays awake, from V(0) to V(168). V(0) lets it sleep again.
    type: float
    required: true
"""

EXAMPLES = """
- name: Stay awake for two hours
  gpulab.lab.gpulab_awake:
    hours: 2
"""

RETURN = ""
