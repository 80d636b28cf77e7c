---
# Written by `gpulab generate` from lab.yml. Change that file, not this one.
all:
  hosts:
    trial:
      ansible_connection: local
      ansible_python_interpreter: "{{ ansible_playbook_python }}"
