---
# PCs on nouveau: Debian's driver with a real DKMS build, and the run-file for an RTX 50.
# The steps are in .config/molecule/config.yml, the hosts in rig.yml.
scenario:
  name: debian-driver
