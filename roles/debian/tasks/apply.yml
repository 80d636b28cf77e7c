---
# Written by `gpulab generate` from lab.yml. Change that file, not this one.
- name: Show the plan
  ansible.builtin.debug:
    msg: "{{ __debian_plan.changes }}"

- name: Apply the plan
  when: not ansible_check_mode
  environment: "{{ __debian_plan.network.variables | default({}) }}"
  block:
    - name: Hold off sleep
      ansible.builtin.import_role:
        name: awake
        rolespec_validate: false
      when: __debian_plan.scope == 'system'

    - name: Make the prefix, and mark it as gpulab's
      gpulab_prefix:
        marker: "{{ __debian_plan.marker }}"
        for_all_users: "{{ __debian_plan.scope == 'system' }}"
      when: __debian_plan.marker is not none

    - name: Put the lab's proxy and CA to use
      gpulab_network:
        step: "{{ __debian_plan.network }}"
        network: "{{ debian_network }}"
      when: __debian_plan.network is not none

    - name: Install
      ansible.builtin.import_tasks: install.yml

    - name: Delete the installers, and old versions that nothing uses
      gpulab_tidy:
        root: "{{ __debian_plan.root }}"
        wanted: "{{ __debian_plan.wanted }}"
        keep_downloads: "{{ debian_keep_downloads }}"

    - name: Reboot, with consent
      ansible.builtin.include_role:
        name: linux_reboot
      vars:
        linux_reboot_policy: "{{ debian_reboot }}"
      when: __debian_plan.reboot and debian_reboot != 'never'

    - name: Ask for a visit
      ansible.builtin.fail:
        msg: "{{ __debian_plan.visit }}"
      vars:
        gpulab_status: needs-visit
      when: __debian_plan.visit is not none

    - name: Note that all went well
      ansible.builtin.set_fact:
        __debian_done_prefix: "{{ __debian_plan.root }}"
  always:
    - name: Take the proxy's password away from apt
      ansible.builtin.file:
        path: "{{ __debian_plan.network.variables.APT_CONFIG }}"
        state: absent
      changed_when: false
      when: __debian_plan.network.apt | default(false)

    - name: Stop holding off sleep
      ansible.builtin.import_role:
        name: awake
        tasks_from: release
        rolespec_validate: false
      vars:
        awake_work_is_done: "{{ __debian_done_prefix | default('') == __debian_plan.root }}"
      become: true
