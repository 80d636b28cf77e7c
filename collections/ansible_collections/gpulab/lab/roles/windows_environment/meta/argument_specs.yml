---
argument_specs:
  main:
    short_description: Unpack cuDNN and build the locked environments on a Windows host
    options:
      windows_environment_plan:
        description: A plan from gpulab_win_plan. Its unpacks and builds are used.
        type: dict
        required: true
      windows_environment_unpacks:
        description: The archives and folders of the plan to unpack now.
        type: list
        default: "{{ windows_environment_plan.unpacks }}"
      windows_environment_builds:
        description: The environments of the plan to build now.
        type: list
        default: "{{ windows_environment_plan.builds | selectattr('name') }}"
      windows_environment_network:
        description: The proxy's user and password.
        type: dict
        default: {}
      windows_environment_locks:
        description: The folder on the controller with one folder of lock files for each environment.
        type: str
        required: true
