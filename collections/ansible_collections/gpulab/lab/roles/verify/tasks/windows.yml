---
- name: Load the libraries, compute, and run the benchmark on Windows
  gpulab.lab.gpulab_win_verify:
    environment: "{{ __verify_environment }}"
    checker: "{{ __verify_checker }}"
    job: "{{ __verify_job }}"
  become: "{{ verify_windows_become }}"
  become_method: ansible.builtin.runas
  become_user: "{{ verify_user or __verify_windows_account }}"
  loop: "{{ __verify_here | selectattr('target', 'eq', 'windows-native-tf210') | map(attribute='name') }}"
