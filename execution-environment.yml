---
# Written by `gpulab generate` from lab.yml. Change that file, not this one.
# An image for AWX: ansible-builder build --tag gpulab
version: 3
images:
  base_image:
    name: fedora:42
dependencies:
  python_interpreter:
    package_system: python3
  ansible_core:
    package_pip: ansible-core>=2.19,<2.23
  ansible_runner:
    package_pip: ansible-runner
  galaxy: requirements.yml
  python: [pywinrm]
  system: [openssh-clients, sshpass]
