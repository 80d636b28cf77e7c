---
# A term's upgrades, faults, reboots and removal. The checks start each case from a copy of pc1.
# The steps are in .config/molecule/config.yml, the hosts in rig.yml.
scenario:
  name: faults
