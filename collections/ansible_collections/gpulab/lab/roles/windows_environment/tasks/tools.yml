---
- name: Install gpulab doctor, the lab's proxy settings and uv
  gpulab.lab.gpulab_win_build:
    step: "{{ item }}"
    proxy_user: "{{ windows_environment_network.user | default(omit, true) }}"
    proxy_password: "{{ windows_environment_network.password | default(omit, true) }}"
  register: __windows_environment_tool
  loop: "{{ windows_environment_plan.builds | selectattr('name', 'none') }}"
  loop_control:
    label: "{{ item.tree.path | win_basename }}"
    break_when: __windows_environment_tool is failed
