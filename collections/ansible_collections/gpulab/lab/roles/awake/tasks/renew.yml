---
- name: Keep the PC awake after the reboot
  gpulab.lab.gpulab_awake:
    hours: "{{ awake_hours }}"
  when: __awake_is_held_here
