---
# Written by `gpulab generate` from lab.yml. Change that file, not this one.
# The URL, checksum and flags of each file are in ../vars/main.yml. A task runs only if the plan has its step.
- name: Install NVIDIA's driver 525.60.13 or later
  ansible.builtin.include_role:
    name: gpulab.lab.linux_driver
  vars:
    linux_driver_steps: "{{ __debian_plan.driver }}"
    linux_driver_mok: "{{ debian_mok }}"
  when: __debian_plan.driver is not none
  tags: [driver]

- name: Install CUDA 12.2.2
  ansible.builtin.include_role:
    name: gpulab.lab.cuda_runfile
  vars:
    cuda_runfile_root: "{{ __debian_plan.root }}"
    cuda_runfile_toolkits: "{{ __debian_plan.toolkits | selectattr('version', 'eq', '12.2.2') }}"
    cuda_runfile_unprivileged: "{{ __debian_plan.scope == 'system' }}"
  when: cuda_runfile_toolkits | length > 0
  tags: [cuda]

- name: Install cuDNN 8.9.7.29
  ansible.builtin.include_role:
    name: gpulab.lab.nvidia_library
  vars:
    nvidia_library_root: "{{ __debian_plan.root }}"
    nvidia_library_archives: "{{ __debian_plan.libraries | selectattr('name', 'eq', 'cudnn') | selectattr('version', 'eq', '8.9.7.29') }}"
  when: nvidia_library_archives | length > 0
  tags: [cudnn]

- name: Install TensorRT 8.6.1.6
  ansible.builtin.include_role:
    name: gpulab.lab.nvidia_library
  vars:
    nvidia_library_root: "{{ __debian_plan.root }}"
    nvidia_library_archives: "{{ __debian_plan.libraries | selectattr('name', 'eq', 'tensorrt') | selectattr('version', 'eq', '8.6.1.6') }}"
  when: nvidia_library_archives | length > 0
  tags: [tensorrt]

- name: Install gpulab doctor in a new prefix
  ansible.builtin.include_role:
    name: gpulab.lab.verify
    tasks_from: doctor
  vars:
    verify_doctor: "{{ __debian_plan.doctor }}"
  when: __debian_plan.doctor is not none and __debian_plan.marker is not none

- name: Install the environments
  vars:
    python_environment_plan: "{{ __debian_plan }}"
    python_environment_locks: "{{ ansible_parent_role_paths | first }}/files"
    python_environment_tools: "{{ debian_rules.tools }}"
    python_environment_network: "{{ debian_network }}"
  block:
    - name: Install Python 3.11.17
      ansible.builtin.include_role:
        name: gpulab.lab.python_environment
        tasks_from: python
      vars:
        python_environment_pythons: "{{ __debian_plan.pythons | selectattr('name', 'in', ['research']) }}"
      when: python_environment_pythons | length > 0
      tags: [python]

    - name: Install Python 3.12.15
      ansible.builtin.include_role:
        name: gpulab.lab.python_environment
        tasks_from: python
      vars:
        python_environment_pythons: "{{ __debian_plan.pythons | selectattr('name', 'in', ['demo']) }}"
      when: python_environment_pythons | length > 0
      tags: [python]

    - name: Install TensorFlow 2.19.1 with NVIDIA's CUDA wheels for demo
      ansible.builtin.include_role:
        name: gpulab.lab.python_environment
        tasks_from: build
      vars:
        python_environment_recipes: "{{ (__debian_plan.environments + __debian_plan.updates) | selectattr('name', 'eq', 'demo') }}"
      when: python_environment_recipes | length > 0
      tags: [python]

    - name: Install TensorFlow 2.15.1 for research
      ansible.builtin.include_role:
        name: gpulab.lab.python_environment
        tasks_from: build
      vars:
        python_environment_recipes: "{{ (__debian_plan.environments + __debian_plan.updates) | selectattr('name', 'eq', 'research') }}"
      when: python_environment_recipes | length > 0
      tags: [python]

    - name: Link the launchers, the kernels and the login script, which sets LD_LIBRARY_PATH
      ansible.builtin.include_role:
        name: gpulab.lab.python_environment
        tasks_from: finish
