---
linux_prefix_network: {}
linux_prefix_lab_folder: ""
linux_prefix_keep_downloads: false
linux_prefix_reboot: never
