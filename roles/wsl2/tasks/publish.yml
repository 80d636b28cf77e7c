---
# Written by `gpulab generate` from lab.yml. Change that file, not this one.
- name: Export the image that each account imports
  gpulab.lab.gpulab_wsl_step:
    step: export
    image: "{{ __wsl2_plan.export.image }}"
    tree: "{{ __wsl2_plan.export.tree }}"
    owner: "{{ __wsl2_plan.owner }}"
    rules: "{{ wsl2_windows_rules }}"
  when: __wsl2_plan.export is not none

- name: Write the Start-menu entries
  ansible.builtin.include_role:
    name: gpulab.lab.windows_environment
    tasks_from: settings
  vars:
    windows_environment_plan: "{{ __wsl2_plan }}"
  when: (__wsl2_plan.settings + __wsl2_plan.tidying) | length > 0
