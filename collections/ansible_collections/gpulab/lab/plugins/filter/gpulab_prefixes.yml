---
DOCUMENTATION:
  name: gpulab_prefixes
  short_description: List the prefixes of some environments
  description: >-
    A prefix is a folder that gpulab installs into. Each is listed once. The prefix for all users
    comes first, because the driver is installed with it.
  author: The gpulab authors (!UNKNOWN)
  options:
    _input:
      description: The environments.
      type: list
      elements: dict
      required: true

EXAMPLES: |
  prefixes: "{{ debian_environments | gpulab.lab.gpulab_prefixes }}"

RETURN:
  _value:
    description: The C(scope) and the C(prefix) of each.
    type: list
    elements: dict
