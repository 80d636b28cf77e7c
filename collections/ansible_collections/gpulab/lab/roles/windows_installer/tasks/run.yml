---
- name: Run the installer
  gpulab.lab.gpulab_win_installer:
    step: "{{ item }}"
    busy_retries: "{{ windows_installer_busy_retries }}"
    busy_delay: "{{ windows_installer_busy_delay }}"
    minutes: "{{ windows_installer_minutes }}"
  register: __windows_installer_run
  loop: "{{ windows_installer_steps }}"
  loop_control:
    label: "{{ item.title }}"
    break_when: __windows_installer_run is failed
