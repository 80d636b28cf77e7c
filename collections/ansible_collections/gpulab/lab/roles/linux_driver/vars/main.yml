---
__linux_driver_build_seconds: 7200
# Debian's packages block nouveau whether or not their module is built.
__linux_driver_no_reboot: "Do not reboot this PC yet: nouveau is blocked and NVIDIA's module is missing, so it may start without a picture. "
__linux_driver_modeset: "{{ linux_driver_steps.modeset | default(false) }}"
