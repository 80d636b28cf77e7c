---
# Written by `gpulab generate` from lab.yml. Change that file, not this one.
- name: Delete the throw-away folder
  hosts: trial
  gather_facts: false
  vars_files: [../../playbooks/vars/lab.yml, vars/trial.yml]
  tasks:
    - name: Delete it with all that it holds
      ansible.builtin.file:
        path: "{{ trial_prefix }}"
        state: absent
