---
# NVIDIA's wheels, with a release that cannot find them by itself.
# The steps are in .config/molecule/config.yml, the hosts in rig.yml.
scenario:
  name: debian-pip
