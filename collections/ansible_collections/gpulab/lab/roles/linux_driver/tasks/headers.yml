---
# The metapackage brings the headers of every later kernel, so DKMS can follow updates.
- name: Install DKMS and the headers metapackage
  ansible.builtin.apt:
    name: "{{ ['dkms', 'build-essential'] + linux_driver_steps.headers }}"
    install_recommends: false
    fail_on_autoremove: true
    lock_timeout: 600
  timeout: 43200

- name: Find the next boot's kernel
  gpulab.lab.gpulab_kernel:
  register: __linux_driver_found

- name: Get headers for a kernel that is behind the metapackage
  when: not __linux_driver_found.kernel.has_headers
  block:
    - name: Install that kernel's own headers
      ansible.builtin.apt:
        name: linux-headers-{{ __linux_driver_found.kernel.name }}
        install_recommends: false
        lock_timeout: 600
      timeout: 43200
  rescue:
    - name: Add the current kernel beside one whose headers have left the mirror
      ansible.builtin.apt:
        name: "{{ linux_driver_steps.images + linux_driver_steps.headers }}"
        state: latest
        only_upgrade: true
        fail_on_autoremove: true
        lock_timeout: 600
      timeout: 43200

- name: Look for the headers
  gpulab.lab.gpulab_kernel:
  register: __linux_driver_prepared

- name: Stop without headers
  ansible.builtin.fail:
    msg: >-
      apt has no headers for kernel {{ __linux_driver_prepared.kernel.name }}, so no driver can be built for it.
      Install its headers, or the distribution's own kernel, and run again.
  when: not __linux_driver_prepared.kernel.has_headers
