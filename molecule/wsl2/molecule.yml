---
# Two bare Windows PCs get WSL, one in each way, and TensorFlow inside.
# The steps are in .config/molecule/config.yml, the hosts in rig.yml.
scenario:
  name: wsl2
