---
# Debian 11 and 13 end up with the same stack from the same lock.
# The steps are in .config/molecule/config.yml, the hosts in rig.yml.
scenario:
  name: debian-releases
