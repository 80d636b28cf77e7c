---
- name: Install gpulab doctor
  gpulab.lab.gpulab_doctor:
    step: "{{ verify_doctor }}"
    checker: "{{ __verify_checker }}"
