---
- name: Check that WSL, the distribution and the Start-menu entries are there
  gpulab.lab.gpulab_wsl_plan:
    environments: "{{ __verify_in_wsl }}"
    rules: "{{ verify_windows_rules }}"
    complete: true
  register: __verify_windows

- name: Load the libraries, compute, and run the benchmark in WSL
  gpulab.lab.gpulab_verify:
    environment: "{{ __verify_windows.plan.environments | selectattr('name', 'eq', item) | first }}"
    checker: "{{ __verify_checker }}"
    job: "{{ __verify_job }}"
    user: "{{ __verify_windows.plan.setup.user }}"
  vars:
    ansible_connection: gpulab.lab.gpulab_wsl
    ansible_python_interpreter: /usr/bin/python3
    gpulab_wsl_owner: "{{ __verify_windows.plan.owner }}"
  loop: "{{ __verify_in_wsl | map(attribute='name') }}"
  when: __verify_windows is not failed
