---
- name: Compute and run the benchmark with that Python on Linux
  gpulab.lab.gpulab_verify:
    checker: "{{ __verify_checker }}"
    job: "{{ __verify_job }}"
    user: "{{ verify_user }}"
  become: "{{ verify_user | length > 0 }}"
  when: not __verify_python_on_windows

- name: Compute and run the benchmark with that Python on Windows
  gpulab.lab.gpulab_win_verify:
    checker: "{{ __verify_checker }}"
    job: "{{ __verify_job }}"
  when: __verify_python_on_windows
