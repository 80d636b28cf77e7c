---
argument_specs:
  main:
    short_description: Install NVIDIA's driver for the next boot. It never reboots
    options:
      linux_driver_steps:
        description: The driver part of a plan from gpulab_plan.
        type: dict
        required: true
      linux_driver_mok:
        description: For Secure Boot. A `password` to stage a key with, and perhaps a `key` and its `certificate` as PEM.
        type: dict
        default: {}
