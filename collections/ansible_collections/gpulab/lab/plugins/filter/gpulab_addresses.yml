---
DOCUMENTATION:
  name: gpulab_addresses
  short_description: List the addresses of some hosts
  description: A host's address is its C(ansible_host), or else its name in the inventory.
  author: The gpulab authors (!UNKNOWN)
  options:
    _input:
      description: The variables of each host.
      type: list
      elements: dict
      required: true

EXAMPLES: |
  addresses: "{{ groups.all | map('extract', hostvars) | gpulab.lab.gpulab_addresses }}"

RETURN:
  _value:
    description: The addresses, in the same order.
    type: list
    elements: str
