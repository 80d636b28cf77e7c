---
# Up to the newest release tested. The connection into WSL uses parts of ansible-core that may change without notice.
requires_ansible: ">=2.19.0,<2.23"
