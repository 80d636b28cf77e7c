---
awake_hours: "{{ gpulab_awake_hours | default(12) }}"
