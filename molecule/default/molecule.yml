---
# Written by `gpulab generate` from lab.yml. Change that file, not this one.
# `molecule test` installs this lab's Linux environments in a throw-away folder on this machine, and verifies them.
# It needs no root, and touches no PC of the inventory. Where there is no NVIDIA card, it checks them on the CPU.
prerun: false
dependency:
  name: galaxy
  enabled: false
ansible:
  cfg:
    defaults:
      collections_path: ${MOLECULE_PROJECT_DIRECTORY}/collections:~/.ansible/collections:/usr/share/ansible/collections
      roles_path: ${MOLECULE_PROJECT_DIRECTORY}/roles
      callback_result_format: yaml
      display_skipped_hosts: false
    connection:
      pipelining: true
  executor:
    args:
      ansible_playbook:
        - --inventory=${MOLECULE_SCENARIO_DIRECTORY}/inventory
  playbooks:
    converge: converge.yml
    verify: verify.yml
    destroy: destroy.yml
scenario:
  name: default
  test_sequence: [destroy, converge, idempotence, verify, destroy]
