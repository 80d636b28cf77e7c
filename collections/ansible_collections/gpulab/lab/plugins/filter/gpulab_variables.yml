---
DOCUMENTATION:
  name: gpulab_variables
  short_description: Make the environment variables for a host's tasks
  description:
    - Adds the variables that send pip, uv and conda downloads to the lab's mirror, if there is one.
    - For a task in WSL, it leaves out C(PATH) and the values that are Windows paths. The variables
      for the CA then name the distribution's own file.
  author: The gpulab authors (!UNKNOWN)
  positional: in_wsl, source, caches_apt
  options:
    _input:
      description: Your own variables, from C(gpulab_environment).
      type: dict
      required: true
    in_wsl:
      description: Whether the task runs in a WSL distribution.
      type: bool
      required: true
    source:
      description: >-
        The URL of the mirror, or the full path of its folder on the host. It is empty if the lab
        has no mirror.
      type: str
      required: true
    caches_apt:
      description: Whether apt uses the mirror as its proxy. A C(http_proxy) of your own is kept.
      type: bool
      required: true

EXAMPLES: |
  task_environment: "{{ {} | gpulab.lab.gpulab_variables(false, gpulab_mirror_url, true) }}"

RETURN:
  _value:
    description: The value for a task's C(environment) keyword.
    type: dict
