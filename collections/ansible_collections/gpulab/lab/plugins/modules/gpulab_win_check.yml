---
DOCUMENTATION:
  module: gpulab_win_check
  short_description: Run the checker on a Windows host
  description:
    - Runs the checker with a time limit, and returns what it printed. A failed check does not fail
      this task.
    - Use M(gpulab.lab.gpulab_win_verify), which calls this module and reads the report.
  author: The gpulab authors (!UNKNOWN)
  extends_documentation_fragment:
    - gpulab.lab.common
  attributes:
    check_mode:
      support: none
  options:
    python:
      description: >-
        The path of a Python. Or the path of an environment's launcher, followed by the word
        V(python).
      type: list
      elements: str
      required: true
    checker:
      description: The text of each file of the checker, by file name.
      type: dict
      required: true
    job:
      description: The checker's settings, as JSON text.
      type: str
      required: true
    timeout:
      description: The time limit in seconds.
      type: int
      required: true

EXAMPLES: |
  - name: Run the checker with a Python of the PC
    gpulab.lab.gpulab_win_check:
      python: ['C:\Python310\python.exe']
      checker: "{{ checker_files }}"
      job: "{{ checker_settings | to_json }}"
      timeout: 900

RETURN:
  status:
    description: The checker's exit code, or null if it was stopped at the time limit.
    type: int
    returned: success
  output:
    description: The standard output. Its last line is the report, as JSON.
    type: str
    returned: success
  errors:
    description: The standard error output.
    type: str
    returned: success
  waited:
    description: The time limit that applied, in seconds.
    type: float
    returned: success
