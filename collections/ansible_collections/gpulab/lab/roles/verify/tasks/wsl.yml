---
- name: Check WSL
  ansible.builtin.include_tasks: wsl_environments.yml
  when: __verify_in_wsl | length > 0
