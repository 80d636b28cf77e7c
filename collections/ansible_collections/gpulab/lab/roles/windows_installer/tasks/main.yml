---
- name: Prepare and download
  ansible.builtin.import_tasks: prepare.yml

- name: Install
  ansible.builtin.import_tasks: run.yml
