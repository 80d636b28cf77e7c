---
argument_specs:
  main:
    short_description: Install locked Pythons and environments, and link their launchers and kernels
    options:
      python_environment_plan:
        description: A plan from gpulab_plan. Its root, pythons, environments, updates and links are used.
        type: dict
        required: true
      python_environment_locks:
        description: The folder on the controller with one folder of lock files for each environment.
        type: str
        required: true
      python_environment_tools:
        description: Hashed requirements for uv and py-rattler.
        type: list
        elements: str
        required: true
      python_environment_conda_channel:
        description: Where Python comes from. A channel's name, or the URL of a mirror of conda-forge.
        type: str
        default: conda-forge
      python_environment_network:
        description: The lab's proxy with its account, and the CA.
        type: dict
        default: {}
      python_environment_pythons:
        description: The Pythons of the plan to install now.
        type: list
        default: "{{ python_environment_plan.pythons }}"
      python_environment_recipes:
        description: The environments of the plan to install now.
        type: list
        default: "{{ python_environment_plan.environments + python_environment_plan.updates | default([]) }}"
