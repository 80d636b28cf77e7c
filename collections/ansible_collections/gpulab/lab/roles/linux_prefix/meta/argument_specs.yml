---
argument_specs:
  main:
    short_description: Make a prefix, and bring the files, packages and account that the steps of a plan need
    options: &options
      linux_prefix_plan:
        description: A plan from gpulab_plan.
        type: dict
        required: true
      linux_prefix_network:
        description: The lab's proxy with its account, and the CA.
        type: dict
        default: {}
      linux_prefix_lab_folder:
        description: The lab's folder on the controller.
        type: str
        default: ""
      linux_prefix_keep_downloads:
        description: Keep NVIDIA's installers on the host.
        type: bool
        default: false
      linux_prefix_reboot:
        description: Whether a PC whose driver waits for a reboot gets one.
        type: str
        choices: [never, when-idle, always]
        default: never
  finish:
    short_description: After the steps, delete what nothing uses, and reboot or ask for a visit where the plan says so
    options: *options
