---
# A crowded Windows PC without a driver gets TensorFlow 2.10, over WinRM.
# The steps are in .config/molecule/config.yml, the hosts in rig.yml.
scenario:
  name: windows
