---
- name: Make gpulab's folder, for administrators to write and all users to read, and mend PATH
  gpulab_win_switch:
    step: "{{ windows_installer_plan.prepare }}"
  when: windows_installer_plan.prepare is not none

# All of them first, so that a wrong or missing file stops the host with nothing installed.
- name: Download
  gpulab_win_download:
    steps: "{{ windows_installer_plan.downloads }}"
    proxy_user: "{{ windows_installer_network.user | default(omit, true) }}"
    proxy_password: "{{ windows_installer_network.password | default(omit, true) }}"
  when: windows_installer_plan.downloads | length > 0

- name: Allow long paths
  ansible.windows.win_regedit:
    path: HKLM:\SYSTEM\CurrentControlSet\Control\FileSystem
    name: LongPathsEnabled
    data: 1
    type: dword
  when: windows_installer_plan.long_paths

- name: Run the installer
  gpulab_win_installer:
    step: "{{ item }}"
    busy_retries: "{{ windows_installer_busy_retries }}"
    busy_delay: "{{ windows_installer_busy_delay }}"
    minutes: "{{ windows_installer_minutes }}"
  register: __windows_installer_run
  loop: "{{ windows_installer_plan.installers }}"
  loop_control:
    label: "{{ item.title }}"
    break_when: __windows_installer_run is failed
