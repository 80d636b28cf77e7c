---
# Molecule reads this for every scenario. `default` is rendered, and sets its own steps.
# Converge and idempotence run the generated playbooks/provision.yml itself.
prerun: false
dependency:
  name: galaxy
  enabled: false
ansible:
  cfg:
    defaults:
      host_key_checking: true
      collections_path: ${MOLECULE_PROJECT_DIRECTORY}/build/scenarios/${MOLECULE_SCENARIO_NAME}/project/collections
      roles_path: ${MOLECULE_PROJECT_DIRECTORY}/build/scenarios/${MOLECULE_SCENARIO_NAME}/project/roles
      callback_result_format: yaml
      display_skipped_hosts: false
      internal_poll_interval: 0.02
    callback_gpulab_report:
      directory: ${MOLECULE_PROJECT_DIRECTORY}/build/scenarios/${MOLECULE_SCENARIO_NAME}/molecule-reports
    ssh_connection:
      pipelining: true
  env:
    PYTHONPATH: ${MOLECULE_PROJECT_DIRECTORY}/molecule
  executor:
    args:
      ansible_playbook:
        - --inventory=${MOLECULE_PROJECT_DIRECTORY}/build/scenarios/${MOLECULE_SCENARIO_NAME}/project/lab
  playbooks:
    create: ../steps/create.yml
    destroy: ../steps/destroy.yml
    converge: ${MOLECULE_PROJECT_DIRECTORY}/build/scenarios/${MOLECULE_SCENARIO_NAME}/project/playbooks/provision.yml
    side_effect: ../steps/still_bare.yml
    verify: ../steps/verify.yml
scenario:
  test_sequence: [destroy, create, check, side_effect, converge, idempotence, verify, destroy]
