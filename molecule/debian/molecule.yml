---
# Debian 12: run-file CUDA, tar cuDNN and TensorRT, and a CPU environment beside them.
# The steps are in .config/molecule/config.yml, the hosts in rig.yml.
scenario:
  name: debian
