---
# Inside WSL there is nothing to hold. The wsl2 role holds Windows.
__awake_is_held_here: "{{ __awake_is_held | default(false) and gpulab_wsl_owner is not defined }}"
