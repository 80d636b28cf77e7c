---
- name: Check mode has changed nothing
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Look for anything of gpulab's on the hosts' disks
      ansible.builtin.find:
        paths: "{{ playbook_dir }}/../../build/scenarios/{{ lookup('env', 'MOLECULE_SCENARIO_NAME') }}/{{ 'wine' if 'windows' in groups else 'guests' }}"
        patterns: "*gpulab*"
        file_type: any
        recurse: true
      register: traces
      failed_when: traces.matched > 0 or traces.examined == 0
