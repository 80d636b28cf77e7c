---
DOCUMENTATION:
  module: gpulab_win_build
  short_description: Build an environment or a tool on a Windows host
  description:
    - Builds one folder by running the commands that the plan gives. If the build fails, the
      unfinished folder is deleted.
    - If the folder is already built and is not damaged, nothing is changed. It refuses to replace a
      folder that a program uses.
  author: The gpulab authors (!UNKNOWN)
  extends_documentation_fragment:
    - gpulab.lab.common
    - gpulab.lab.common.proxy_account
  attributes:
    check_mode:
      support: none
  options:
    step:
      description: One build of the plan from M(gpulab.lab.gpulab_win_plan).
      type: dict
      required: true
    requirements:
      description: >-
        More files for the commands to read, such as the lock's requirement files. Each is a text
        under its file name.
      type: dict
      default: {}

EXAMPLES: |
  - name: Build an environment
    gpulab.lab.gpulab_win_build:
      step: "{{ build }}"
      requirements:
        requirements.txt: "{{ lookup('ansible.builtin.file', lock ~ '/requirements.txt') }}"
        requirements-build.txt: "{{ lookup('ansible.builtin.file', lock ~ '/requirements-build.txt') }}"

RETURN: {}
