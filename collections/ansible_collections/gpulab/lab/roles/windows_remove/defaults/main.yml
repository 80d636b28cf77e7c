---
windows_remove_name: ""
windows_remove_distribution: false
