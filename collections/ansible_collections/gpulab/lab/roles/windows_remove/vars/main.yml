---
__windows_remove_wsl: "{{ __windows_remove_plan.wsl }}"
__windows_remove_windows: "{{ __windows_remove_plan.windows }}"
__windows_remove_prefix: /opt/gpulab
