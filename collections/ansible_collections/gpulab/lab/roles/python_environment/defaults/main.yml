---
python_environment_conda_channel: conda-forge
python_environment_network: {}
python_environment_pythons: "{{ python_environment_plan.pythons }}"
python_environment_recipes: "{{ python_environment_plan.environments + python_environment_plan.updates | default([]) }}"
