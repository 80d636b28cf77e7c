---
linux_remove_name: ""
linux_remove_prefix_start: ""
