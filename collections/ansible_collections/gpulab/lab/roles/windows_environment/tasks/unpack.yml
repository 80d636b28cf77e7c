---
- name: Unpack cuDNN, or copy the PC's own Python
  gpulab.lab.gpulab_win_unpack:
    step: "{{ item }}"
  loop: "{{ windows_environment_unpacks }}"
  loop_control:
    label: "{{ item.title }}"
