---
# Written by `gpulab generate` from lab.yml. Change that file, not this one.
- name: Probe Windows
  ansible.builtin.import_tasks: plan.yml

- name: Probe the distribution where there is one
  when: __wsl2_plan.usable and __wsl2_plan.image is none
  vars:
    ansible_connection: gpulab.lab.gpulab_wsl
    ansible_python_interpreter: /usr/bin/python3
    gpulab_wsl_owner: "{{ __wsl2_plan.owner }}"
  block:
    - name: Probe the distribution
      ansible.builtin.import_tasks: linux_probe.yml
