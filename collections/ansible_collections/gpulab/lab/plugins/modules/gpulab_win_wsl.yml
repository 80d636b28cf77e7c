---
DOCUMENTATION:
  module: gpulab_win_wsl
  short_description: Do one step with a WSL distribution of the current account
  description:
    - Every step except V(probe) reports a change.
    - Use M(gpulab.lab.gpulab_wsl_step), which calls this module as the account that owns the
      distribution.
  author: The gpulab authors (!UNKNOWN)
  extends_documentation_fragment:
    - gpulab.lab.common
  attributes:
    check_mode:
      support: partial
      details: Only V(probe) runs. The other steps do nothing and report no change.
  options:
    step:
      description:
        - V(probe) reads the state of WSL.
        - V(import) creates the distribution from O(image), unless it exists.
        - V(configure) updates the account's C(.wslconfig).
        - V(terminate) stops the distribution.
        - V(export) writes the distribution to O(image).
        - V(unregister) deletes the distribution with every file in it.
        - V(exec) runs O(command) in the distribution.
      type: str
      required: true
      choices: [probe, import, configure, terminate, export, unregister, exec]
    distribution:
      description: The name of the distribution.
      type: str
      required: true
    memory:
      description: >-
        For V(probe) and V(configure), the memory limit that C(.wslconfig) should have, such as
        V(8GB).
      type: str
    texts:
      description: For V(probe), the files on Windows to read.
      type: list
      elements: path
      default: []
    image:
      description: The file on the host that V(import) reads or V(export) writes.
      type: str
    tree:
      description: For V(export), the plan's record of the folder that holds O(image).
      type: dict
    unless_running:
      description: Whether V(unregister) refuses a distribution that is running.
      type: bool
      default: true
    command:
      description: For V(exec), a command for C(/bin/sh). It runs as root.
      type: str
    stdin:
      description: For V(exec), the command's input in Base64.
      type: str
      default: ""

EXAMPLES: |
  - name: See whether this account has the distribution
    gpulab.lab.gpulab_win_wsl:
      step: probe
      distribution: gpulab
    register: wsl

RETURN:
  account:
    description: >-
      The account's name as C(user), the C(version) of WSL, whether the distribution is C(present),
      any C(error) of WSL, C(config_differs) and the C(texts).
    type: dict
    returned: for V(probe)
  run:
    description: The command's exit code, standard output and standard error output.
    type: list
    elements: raw
    returned: for V(exec)
