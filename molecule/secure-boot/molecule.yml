---
# Two PCs with real Secure Boot firmware get a signed driver: from Debian's packages, and from the run-file.
# A person must enrol a key between two runs, so there is no converge. The hosts are in rig.yml.
scenario:
  name: secure-boot
  test_sequence: [destroy, create, verify, destroy]
