---
DOCUMENTATION:
  name: gpulab_frozen
  short_description: Say whether a host is frozen for an exam
  description: >-
    gpulab changes nothing on a frozen host. For such a host, this filter also shows a warning with
    the reason.
  author: The gpulab authors (!UNKNOWN)
  positional: switch, until, reason
  options:
    _input:
      description: The host's name, for the warning.
      type: str
      required: true
    switch:
      description: >-
        The value of C(gpulab_freeze), or null. True freezes the host. False ends a freeze, even
        before O(until).
      type: raw
      required: true
    until:
      description: >-
        The value of C(gpulab_freeze_until), or null. It is a date, which includes that whole day,
        or a date and a time. The controller's clock counts. A value that cannot be read freezes the
        host.
      type: raw
      required: true
    reason:
      description: The reason to show. It may be empty.
      type: str
      required: true

EXAMPLES: |
  is_frozen: "{{ inventory_hostname | gpulab.lab.gpulab_frozen(none, '2027-02-14', 'Exam') }}"

RETURN:
  _value:
    description: Whether the host is frozen now.
    type: bool
