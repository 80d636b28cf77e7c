---
DOCUMENTATION:
  name: gpulab_only
  short_description: Pick the environments that a host gets
  description: Keeps the environments that are assigned to the host, in the order of O(assigned).
  author: The gpulab authors (!UNKNOWN)
  positional: assigned
  options:
    _input:
      description: The lab's environments, by name.
      type: dict
      required: true
    assigned:
      description: For each environment's name, whether the host gets it.
      type: dict
      required: true

EXAMPLES: |
  here: "{{ gpulab_environments | gpulab.lab.gpulab_only(gpulab_assigned) }}"

RETURN:
  _value:
    description: The host's environments.
    type: list
    elements: dict
