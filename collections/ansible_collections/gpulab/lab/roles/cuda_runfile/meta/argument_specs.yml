---
argument_specs:
  main:
    short_description: Install CUDA toolkits from their run-files, side by side and without the driver
    options:
      cuda_runfile_root:
        description: The prefix.
        type: str
        required: true
      cuda_runfile_toolkits:
        description: Each has version, dest (the checked run-file), path, flags and libraries.
        type: list
        elements: dict
        required: true
      cuda_runfile_unprivileged:
        description: Run the installer as gpulab's own account. True wherever the role runs as root.
        type: bool
        required: true
