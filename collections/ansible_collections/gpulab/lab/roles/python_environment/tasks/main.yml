---
- name: Install the Pythons
  ansible.builtin.import_tasks: python.yml

- name: Build the environments
  ansible.builtin.import_tasks: build.yml

- name: Put them in use
  ansible.builtin.import_tasks: finish.yml
