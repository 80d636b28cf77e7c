---
version: 1
accept_licenses: [nvidia]
environments:
  wheels:
    target: debian
    hosts: debian
    tensorflow: 2.21.0
    cuda: pip
