---
DOCUMENTATION:
  module: gpulab_win_installer
  short_description: Run a vendor's installer or uninstaller on a Windows host
  description:
    - Runs the program and judges the result by its exit code. If the program fails, the message has
      the end of its log.
    - Afterwards it restores C(Path) and the other machine variables that the step names. If the
      program asks for a reboot, that is recorded on the PC. This module does not reboot.
  author: The gpulab authors (!UNKNOWN)
  extends_documentation_fragment:
    - gpulab.lab.common
  attributes:
    check_mode:
      support: none
  options:
    step:
      description: >-
        One installer of the plan from M(gpulab.lab.gpulab_win_plan), M(gpulab.lab.gpulab_wsl_plan)
        or M(gpulab.lab.gpulab_win_removal).
      type: dict
      required: true
    busy_retries:
      description: How many more tries are made while another installation is running.
      type: int
      default: 20
    busy_delay:
      description: The seconds between those tries.
      type: int
      default: 30
    minutes:
      description: The time limit for each try. With V(0), the step's own limit applies.
      type: float
      default: 0

EXAMPLES: |
  - name: Run the installers, with more time for a slow PC
    gpulab.lab.gpulab_win_installer:
      step: "{{ item }}"
      minutes: 120
    loop: "{{ probe.plan.installers }}"

RETURN:
  exit_code:
    description: The program's exit code, or null if it was stopped at the time limit.
    type: int
    returned: when the program was run
