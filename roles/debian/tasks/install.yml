---
# Written by `gpulab generate` from lab.yml. Change that file, not this one.
# Before anything that can fail. Otherwise the doctor would go on passing the old environment.
- name: Tell gpulab doctor what lab.yml now asks for
  ansible.builtin.include_role: &doctor
    name: verify
    tasks_from: doctor
  vars:
    verify_doctor: "{{ __debian_plan.doctor }}"
  when: __debian_plan.doctor is not none and __debian_plan.marker is none

- name: Move aside added files that hide installed ones
  gpulab_set_aside:
    root: "{{ __debian_plan.root }}"
    shadows: "{{ __debian_plan.shadows }}"
  when: __debian_plan.shadows | length > 0

# Early, so that a wrong or missing file stops the host with nothing installed.
- name: Fetch and check NVIDIA's files
  ansible.builtin.include_role:
    name: download
  vars:
    download_files: "{{ __debian_plan.downloads }}"
    download_lab_folder: "{{ debian_lab_folder }}"
    download_network: "{{ debian_network }}"
  when: __debian_plan.downloads | length > 0

- name: Mend an installation that was cut off
  when: __debian_plan.mend_dpkg
  block:
    # It fails while apt holds the lock, and for a package whose dependencies the next task brings.
    - name: Let dpkg finish
      ansible.builtin.command:
        argv: [dpkg, --force-confold, --configure, --pending]
      environment:
        DEBIAN_FRONTEND: noninteractive
      timeout: 7200
      changed_when: true
      failed_when: false

    - name: Let apt bring what is missing
      ansible.builtin.apt:
        state: fixed
        update_cache: true
        install_recommends: false
        fail_on_autoremove: true
        lock_timeout: 600
      timeout: 43200

- name: Install the distribution's packages that the next steps need
  ansible.builtin.apt:
    name: "{{ __debian_plan.packages }}"
    update_cache: true
    install_recommends: false
    fail_on_autoremove: true
    lock_timeout: 600
  timeout: 43200
  when: __debian_plan.packages | length > 0

- name: Make the unprivileged account that runs NVIDIA's installer and verify
  ansible.builtin.user:
    name: "{{ __debian_plan.account }}"
    system: true
    home: /var/lib/gpulab
    shell: /usr/sbin/nologin
  when: __debian_plan.account is not none

- name: Install the driver
  ansible.builtin.include_role:
    name: linux_driver
  vars:
    linux_driver_steps: "{{ __debian_plan.driver }}"
    linux_driver_mok: "{{ debian_mok }}"
  when: __debian_plan.driver is not none

- name: Install CUDA
  ansible.builtin.include_role:
    name: cuda_runfile
  vars:
    cuda_runfile_root: "{{ __debian_plan.root }}"
    cuda_runfile_toolkits: "{{ __debian_plan.toolkits }}"
    cuda_runfile_unprivileged: "{{ __debian_plan.scope == 'system' }}"
  when: __debian_plan.toolkits | length > 0

- name: Install cuDNN and TensorRT
  ansible.builtin.include_role:
    name: nvidia_library
  vars:
    nvidia_library_root: "{{ __debian_plan.root }}"
    nvidia_library_archives: "{{ __debian_plan.libraries }}"
  when: __debian_plan.libraries | length > 0

- name: Install gpulab doctor in a new prefix
  ansible.builtin.include_role: *doctor
  vars:
    verify_doctor: "{{ __debian_plan.doctor }}"
  when: __debian_plan.doctor is not none and __debian_plan.marker is not none

- name: Install the environments
  ansible.builtin.include_role:
    name: python_environment
  vars:
    python_environment_plan: "{{ __debian_plan }}"
    python_environment_locks: "{{ ansible_parent_role_paths | first }}/files"
    python_environment_tools: "{{ debian_rules.tools }}"
    python_environment_network: "{{ debian_network }}"
