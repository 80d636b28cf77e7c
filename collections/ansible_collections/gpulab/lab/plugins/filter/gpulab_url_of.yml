---
DOCUMENTATION:
  name: gpulab_url_of
  short_description: Give the URL of the mirror that a host serves
  description:
    - The address is the host's C(gpulab_mirror_address), or else its C(ansible_host), or else its
      name in the inventory.
    - The port is its C(gpulab_mirror_port), or else 8770.
  author: The gpulab authors (!UNKNOWN)
  options:
    _input:
      description: The variables of the host.
      type: dict
      required: true

EXAMPLES: |
  url: "{{ hostvars[groups.mirror[0]] | gpulab.lab.gpulab_url_of }}"

RETURN:
  _value:
    description: The URL, which starts with C(http://).
    type: str
