---
# Written by `gpulab generate` from lab.yml. Change that file, not this one.
# The URL, checksum and flags of each file are in ../vars/main.yml. A task runs only if the plan has its step.
- name: Install gpulab doctor in a new prefix
  ansible.builtin.include_role:
    name: gpulab.lab.verify
    tasks_from: doctor
  vars:
    verify_doctor: "{{ __wsl2_linux_plan.doctor }}"
  when: __wsl2_linux_plan.doctor is not none and __wsl2_linux_plan.marker is not none

- name: Install the environments
  vars:
    python_environment_plan: "{{ __wsl2_linux_plan }}"
    python_environment_locks: "{{ ansible_parent_role_paths | first }}/files"
    python_environment_tools: "{{ wsl2_linux_rules.tools }}"
    python_environment_network: "{{ wsl2_linux_network }}"
  block:
    - name: Install Python 3.12.15
      ansible.builtin.include_role:
        name: gpulab.lab.python_environment
        tasks_from: python
      vars:
        python_environment_pythons: "{{ __wsl2_linux_plan.pythons | selectattr('name', 'in', ['deep-learning']) }}"
      when: python_environment_pythons | length > 0
      tags: [python]

    - name: Install TensorFlow 2.19.1 with NVIDIA's CUDA wheels for deep-learning
      ansible.builtin.include_role:
        name: gpulab.lab.python_environment
        tasks_from: build
      vars:
        python_environment_recipes: "{{ (__wsl2_linux_plan.environments + __wsl2_linux_plan.updates) | selectattr('name', 'eq', 'deep-learning') }}"
      when: python_environment_recipes | length > 0
      tags: [python]

    - name: Link the launchers, the kernels and the login script, which sets LD_LIBRARY_PATH
      ansible.builtin.include_role:
        name: gpulab.lab.python_environment
        tasks_from: finish
