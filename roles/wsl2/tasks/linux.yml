---
# Written by `gpulab generate` from lab.yml. Change that file, not this one.
- name: Probe the distribution
  ansible.builtin.import_tasks: linux_probe.yml

- name: Change what differs in the distribution
  ansible.builtin.include_tasks: linux_apply.yml
  when: __wsl2_linux_plan.changes | length > 0
