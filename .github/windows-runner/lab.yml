---
# What workflows/windows.yml installs. The runner has no GPU, so the best result is cpu-only.
version: 1
accept_licenses: [nvidia, microsoft]
reboot: never
environments:
  intro:
    target: windows-native-tf210
    hosts: windows
    gpu: optional
    visual_studio: build-tools
