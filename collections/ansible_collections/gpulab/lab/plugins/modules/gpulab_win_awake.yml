---
DOCUMENTATION:
  module: gpulab_win_awake
  short_description: Keep a Windows host from sleeping
  description:
    - Blocks sleep with a process that keeps running after the task. No power setting is changed,
      and a reboot ends the block.
    - It needs an administrator, and it never reports a change.
    - M(gpulab.lab.gpulab_awake) calls this module, and also works on Linux.
  author: The gpulab authors (!UNKNOWN)
  extends_documentation_fragment:
    - gpulab.lab.common
  attributes:
    check_mode:
      support: none
  options:
    seconds:
      description: How long the host stays awake. V(0) lets it sleep again.
      type: int
      required: true

EXAMPLES: |
  - name: Stay awake for an hour
    gpulab.lab.gpulab_win_awake:
      seconds: 3600

RETURN: {}
