---
- name: Install Python
  gpulab.lab.gpulab_python:
    root: "{{ python_environment_plan.root }}"
    dest: "{{ item.path }}"
    packages: "{{ lookup('ansible.builtin.file', [python_environment_locks, item.name, 'python.json'] | path_join) | from_json }}"
    channel: "{{ python_environment_conda_channel }}"
    tools: "{{ python_environment_tools }}"
    network: "{{ python_environment_network }}"
  loop: "{{ python_environment_pythons }}"
  loop_control:
    label: "{{ item.path | basename }}"
