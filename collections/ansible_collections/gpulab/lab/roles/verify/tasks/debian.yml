---
- name: Load the libraries, compute, and run the benchmark on Linux
  gpulab.lab.gpulab_verify:
    environment: "{{ __verify_environment }}"
    checker: "{{ __verify_checker }}"
    job: "{{ __verify_job }}"
    lab_folder: "{{ verify_lab_folder }}"
    user: "{{ verify_user }}"
  become: "{{ __verify_environment.scope == 'system' }}"
  loop: "{{ __verify_here | selectattr('target', 'eq', 'debian') | map(attribute='name') }}"
