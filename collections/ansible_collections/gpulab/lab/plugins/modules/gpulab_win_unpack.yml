---
DOCUMENTATION:
  module: gpulab_win_unpack
  short_description: Unpack a zip file or copy a Python on a Windows host
  description:
    - Makes a folder from the top folder of a zip file, or from an installed Python without its
      added packages. The folder gets its final name only when it is complete.
    - If the folder is already there and is not damaged, nothing is changed. It refuses to replace a
      folder that a program uses.
  author: The gpulab authors (!UNKNOWN)
  extends_documentation_fragment:
    - gpulab.lab.common
  attributes:
    check_mode:
      support: none
  options:
    step:
      description: One entry of C(plan.unpacks) from M(gpulab.lab.gpulab_win_plan).
      type: dict
      required: true

EXAMPLES: |
  - name: Unpack what the plan needs
    gpulab.lab.gpulab_win_unpack:
      step: "{{ item }}"
    loop: "{{ probe.plan.unpacks }}"

RETURN: {}
