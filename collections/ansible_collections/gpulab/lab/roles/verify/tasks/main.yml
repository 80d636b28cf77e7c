---
- name: Check a Python that gpulab did not install
  ansible.builtin.include_tasks: interpreter.yml
  when: verify_python | length > 0
