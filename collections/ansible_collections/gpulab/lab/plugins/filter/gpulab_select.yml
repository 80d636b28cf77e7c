---
DOCUMENTATION:
  name: gpulab_select
  short_description: Say which inventory patterns match one host
  description:
    - Follows Ansible's rules for patterns, but looks at one host only, which is faster in a large
      inventory.
    - A pattern that has a C([), such as C(lab[0:3]), always gives false. Give the arguments by
      position.
  author: The gpulab authors (!UNKNOWN)
  positional: host, own_groups, groups, hosts
  options:
    _input:
      description: The patterns, by name.
      type: dict
      required: true
    host:
      description: The host's name in the inventory.
      type: str
      required: true
    own_groups:
      description: The groups that the host is in.
      type: list
      elements: str
      required: true
    groups:
      description: The names of all groups, as a list or as the keys of a dictionary.
      type: raw
      required: true
    hosts:
      description: The names of all hosts, in the same form.
      type: raw
      required: true

EXAMPLES: |
  assigned: >-
    {{ gpulab_patterns | gpulab.lab.gpulab_select(inventory_hostname, group_names, groups, hostvars) }}

RETURN:
  _value:
    description: For each name, whether its pattern matches the host.
    type: dict
