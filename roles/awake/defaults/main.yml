---
awake_hours: "{{ gpulab_awake_hours | default(12) }}"
awake_work_is_done: false
