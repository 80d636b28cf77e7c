---
# TensorFlow 2.1 on Python 3.7 with cuDNN from a .deb, and 1.10 on Python 3.6.
# The steps are in .config/molecule/config.yml, the hosts in rig.yml.
scenario:
  name: debian-old
