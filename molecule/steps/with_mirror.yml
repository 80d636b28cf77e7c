---
- name: Set up the mirror
  ansible.builtin.import_playbook: "../..{{ '/build/scenarios/fleet/project' if lookup('env', 'MOLECULE_SCENARIO_NAME') else '' }}/playbooks/mirror.yml"

- name: Provision
  ansible.builtin.import_playbook: "../..{{ '/build/scenarios/fleet/project' if lookup('env', 'MOLECULE_SCENARIO_NAME') else '' }}/playbooks/provision.yml"
