---
argument_specs:
  main:
    short_description: Take one environment, or all that gpulab installed, off a Windows host and its WSL
    options: &options
      windows_remove_rules:
        description: The catalog's installers and GPU generations.
        type: dict
        required: true
      windows_remove_name:
        description: An environment's name. Empty means everything.
        type: str
        default: ""
      windows_remove_distribution:
        description: With everything, also unregister the WSL distribution that people work in, and so delete their files in it.
        type: bool
        default: false
  list:
    short_description: Set windows_remove_found to what would be removed and what would be kept
    options: *options
