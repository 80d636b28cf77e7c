---
# The loops go by name, since a failure prints its whole item.
__verify_environment: "{{ verify_environments | selectattr('name', 'eq', item) | first }}"
__verify_here: "{{ [] if verify_python else verify_environments }}"
__verify_python_on_windows: "{{ verify_python is match('[A-Za-z]:') }}"
__verify_job:
  python: "{{ verify_python }}"
  frameworks: "{{ verify_frameworks.split(',') | select if verify_frameworks is string else verify_frameworks }}"
  device_ids: "{{ verify_device_ids }}"
  timeout: "{{ verify_timeout | int }}"
  benchmark: "{{ verify_benchmark }}"
  benchmark_seconds: "{{ verify_benchmark_seconds | float }}"
__verify_in_wsl: "{{ __verify_here | selectattr('target', 'eq', 'wsl2') }}"
__verify_files: "{{ query('ansible.builtin.fileglob', role_path ~ '/../../plugins/module_utils/checker/*') }}"
__verify_checker: "{{ dict(__verify_files | map('basename') | zip(query('ansible.builtin.file', *__verify_files))) }}"
# Unprivileged, without a password, and of this name in every language.
__verify_windows_account: NT AUTHORITY\LocalService
