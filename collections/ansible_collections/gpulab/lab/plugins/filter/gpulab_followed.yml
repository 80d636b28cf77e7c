---
DOCUMENTATION:
  name: gpulab_followed
  short_description: Stop a play that would leave no report
  description:
    - Use it in a play's C(hosts). It raises an error if the callback that keeps the play's results
      is not running.
    - There is no error in a run that only checks the syntax, or only lists hosts, tasks or tags.
  author: The gpulab authors (!UNKNOWN)
  positional: callback, is_running
  options:
    _input:
      description: The play's hosts.
      type: raw
      required: true
    callback:
      description: The name of the callback, for the error message.
      type: str
      required: true
    is_running:
      description: Whether that callback is running.
      type: bool
      required: true

EXAMPLES: |
  hosts: "{{ 'all' | gpulab.lab.gpulab_followed('gpulab_report', gpulab_reported_by is defined) }}"

RETURN:
  _value:
    description: The input, unchanged.
    type: raw
