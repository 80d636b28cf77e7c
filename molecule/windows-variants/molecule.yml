---
# TensorFlow 1.10 with CUDA 9.0 and for the CPU, and DirectML on the PC's own Python.
# The steps are in .config/molecule/config.yml, the hosts in rig.yml.
scenario:
  name: windows-variants
