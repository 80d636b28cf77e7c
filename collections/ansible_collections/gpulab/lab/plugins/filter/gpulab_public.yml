---
DOCUMENTATION:
  name: gpulab_public
  short_description: Take the secrets out of some settings
  description: >-
    Removes C(password) and C(key), so that the settings can be given to a task that shows its
    arguments.
  author: The gpulab authors (!UNKNOWN)
  options:
    _input:
      description: The settings of the proxy or of the signing key.
      type: dict
      required: true

EXAMPLES: |
  # The result is {"user": "lab", "has_password": true}.
  settings: "{{ {'user': 'lab', 'password': 'secret'} | gpulab.lab.gpulab_public }}"

RETURN:
  _value:
    description: The other settings, and C(has_password), which says whether there was a password.
    type: dict
