---
DOCUMENTATION:
  name: gpulab_missing
  short_description: List the files that you still have to download by hand
  description: >-
    Some vendors' files cannot be downloaded by gpulab. This filter looks for them in the lab's
    folder on the controller.
  author: The gpulab authors (!UNKNOWN)
  positional: folder
  options:
    _input:
      description: The environments.
      type: list
      elements: dict
      required: true
    folder:
      description: The lab's folder.
      type: str
      required: true

EXAMPLES: |
  to_download: "{{ gpulab_here | gpulab.lab.gpulab_missing(gpulab_folder) }}"

RETURN:
  _value:
    description: The files that are not there. C(local) is the path that each should have.
    type: list
    elements: dict
