---
argument_specs:
  main:
    short_description: Remove what `list` found
    options: &options
      linux_remove_name:
        description: The environment. Empty means everything that gpulab installed.
        type: str
        default: ""
      linux_remove_prefixes:
        description: Where to look. Only a folder that gpulab has marked is touched.
        type: list
        elements: str
        required: true
      linux_remove_prefix_start:
        description: Where a relative prefix starts. Empty means the home folder.
        type: str
        default: ""
  list:
    short_description: Set linux_remove_found to what would be removed, and what would stay
    options: *options
