---
# Written by `gpulab generate` from lab.yml. Change that file, not this one.
- name: Install gpulab doctor
  ansible.builtin.import_role:
    name: gpulab.lab.verify
    tasks_from: doctor
