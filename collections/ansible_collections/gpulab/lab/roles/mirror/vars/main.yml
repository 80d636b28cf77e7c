---
__mirror_manifest: "{{ lookup('ansible.builtin.file', mirror_manifest) | from_json }}"
__mirror_plan: "{{ __mirror_probe.plan }}"
