---
# A mirror serves one PC, and then a wiped one with upstream switched off.
# The steps are in .config/molecule/config.yml, the hosts in rig.yml.
scenario:
  name: fleet
ansible:
  playbooks:
    converge: ../steps/with_mirror.yml
