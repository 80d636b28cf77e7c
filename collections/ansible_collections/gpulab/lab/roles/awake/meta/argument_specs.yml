---
argument_specs:
  main:
    short_description: Keep the PC from sleeping, unless this run does so already. On Linux it needs root
    options: &hours
      awake_hours:
        description: After this time the hold ends by itself, as it must for a run that was killed. 0 holds nothing.
        type: raw
        default: "{{ gpulab_awake_hours | default(12) }}"
  renew:
    short_description: Hold again after a reboot, which ends a hold
    options: *hours
  release:
    short_description: Let the PC sleep again
    options:
      awake_work_is_done:
        description: This part of the run has succeeded. If verify follows in the same run, the hold then stays.
        type: bool
        default: false
