---
# Written by `gpulab generate` from lab.yml. Change that file, not this one.
- name: Compare the host with its environments
  gpulab.lab.gpulab_win_plan:
    environments: "{{ windows_native_tf210_environments }}"
    rules: "{{ windows_native_tf210_rules }}"
    packages: "{{ __windows_native_tf210_packages }}"
    network: "{{ windows_native_tf210_network | gpulab.lab.gpulab_public }}"
    keep_downloads: "{{ windows_native_tf210_keep_downloads | bool }}"
    renew_doctor: "{{ __windows_native_tf210_installing | default(false) }}"
  register: __windows_native_tf210_probe
