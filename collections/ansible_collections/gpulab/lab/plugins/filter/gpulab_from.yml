---
DOCUMENTATION:
  name: gpulab_from
  short_description: Take vendors' files from the lab's mirror
  description:
    - Gives each vendor's file in the input its URL on the mirror. A file without a checksum, or
      with a C(file:) URL, is not changed.
    - Without a mirror, the input is returned as it is.
  author: The gpulab authors (!UNKNOWN)
  positional: mirror, in_wsl
  options:
    _input:
      description: Environments or rules.
      type: raw
      required: true
    mirror:
      description: >-
        The URL of the mirror, or the full path of its folder on the host. It is empty if the lab
        has no mirror.
      type: str
      required: true
    in_wsl:
      description: >-
        Whether the files are read in WSL. A folder on a Windows drive is then named by its path
        under C(/mnt).
      type: bool
      default: false

EXAMPLES: |
  rules: "{{ gpulab_linux | gpulab.lab.gpulab_from(gpulab_mirror_url) }}"

RETURN:
  _value:
    description: The input with the new URLs.
    type: raw
