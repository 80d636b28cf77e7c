---
# Written by `gpulab generate` from lab.yml. Change that file, not this one.
gpulab_folder: "{{ playbook_dir | dirname | dirname }}"
trial_prefix: "{{ lookup('ansible.builtin.env', 'MOLECULE_EPHEMERAL_DIRECTORY') | default(undef(), true) }}/prefix"
# Each as lab.yml has it, but for one user, and without the need for a GPU.
trial_environments:
  - >-
    {{ gpulab_environments['demo']
    | combine({'target': 'debian', 'scope': 'user', 'prefix': trial_prefix ~ '/debian', 'gpu': 'optional'}) }}
  - >-
    {{ gpulab_environments['deep-learning']
    | combine({'target': 'debian', 'scope': 'user', 'prefix': trial_prefix ~ '/wsl2', 'gpu': 'optional'}) }}
  - >-
    {{ gpulab_environments['research']
    | combine({'target': 'debian', 'scope': 'user', 'prefix': trial_prefix ~ '/debian', 'gpu': 'optional'}) }}
