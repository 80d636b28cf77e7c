"""Documentation that several modules share."""


class ModuleDocFragment:
    DOCUMENTATION = """
options: {}
attributes:
  check_mode:
    description: Whether the task can run with C(--check), which changes nothing on the host.
notes:
  - The roles of a lab call this for you. You need it only in a playbook of your own.
"""

    NETWORK = """
options:
  network:
    description: >-
      The lab's proxy and certificate authority (CA). Leave it out if the lab has neither.
    type: dict
    default: {}
    suboptions:
      proxy:
        description: The URL of the proxy, without a user name or a password.
        type: str
      no_proxy:
        description: >-
          The hosts that are reached without the proxy, besides C(localhost) and C(127.0.0.1).
        type: list
        elements: str
      user:
        description: The user name for the proxy.
        type: str
      password:
        description: The password for the proxy. It is hidden in Ansible's output.
        type: str
      authority:
        description: The certificate of the lab's CA, as PEM text.
        type: str
"""

    PROXY_ACCOUNT = """
options:
  proxy_user:
    description: The user name for the lab's proxy.
    type: str
  proxy_password:
    description: The password for the lab's proxy. It is hidden in Ansible's output.
    type: str
"""

    ROOT = """
options:
  root:
    description: The full path of the prefix, which is the folder that gpulab installs into.
    type: str
    required: true
"""

    TOOLS = """
options:
  tools:
    description: >-
      The requirements for uv and py-rattler, with their checksums. These two tools are installed
      into the prefix if they are missing.
    type: list
    elements: str
    required: true
"""

    WINDOWS_PLAN = """
options:
  environments:
    description: The environments that this host should have, as C(gpulab generate) describes them.
    type: list
    elements: dict
    required: true
  rules:
    description: >-
      The rules for Windows hosts, which C(gpulab generate) writes into C(playbooks/vars/lab.yml).
    type: dict
    required: true
  packages:
    description: >-
      The vendors' files, each with its name, version, checksum, URL and installer flags. They
      supply the URL and the flags where O(environments) or O(rules) name a file without them.
    type: list
    elements: dict
    default: []
  network:
    description: >-
      The lab's proxy and CA, without the password. The filter P(gpulab.lab.gpulab_public#filter)
      takes the password out.
    type: dict
  keep_downloads:
    description: Whether the downloaded installers stay on the host.
    type: bool
    default: false
"""
