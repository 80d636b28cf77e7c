---
# Written by `gpulab generate` from lab.yml. Change that file, not this one.
- name: Compare Windows with its environments
  gpulab.lab.gpulab_wsl_plan:
    environments: "{{ wsl2_environments }}"
    rules: "{{ wsl2_windows_rules }}"
    packages: "{{ __wsl2_packages }}"
    network: "{{ wsl2_network | gpulab.lab.gpulab_public }}"
    keep_downloads: "{{ wsl2_keep_downloads | bool }}"
  register: __wsl2_probe
