---
linux_driver_mok: {}
