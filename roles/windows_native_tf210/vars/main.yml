---
# Written by `gpulab generate` from lab.yml. Change that file, not this one.
# These follow the latest probe.
__windows_native_tf210_plan: "{{ __windows_native_tf210_probe.plan }}"
__windows_native_tf210_reboots: "{{ __windows_native_tf210_plan.reboot is not none and windows_native_tf210_reboot != 'never' }}"
__windows_native_tf210_changes: "{{ __windows_native_tf210_plan.changes + (['reboot'] if __windows_native_tf210_reboots else []) }}"

# yamllint disable rule:line-length
# The vendors' files that this role installs. A mirror takes the place of each URL.
__windows_native_tf210_packages:
  - name: windows-driver-610
    version: '610.88'
    file: 610.88-desktop-win10-win11-64bit-international-dch-whql.exe
    sha256: 576a90c6f6eea47748db1defcbca1746c81fe4eb972f3132d30878778cee0b09
    url: https://us.download.nvidia.com/Windows/610.88/610.88-desktop-win10-win11-64bit-international-dch-whql.exe
    size: null
    flags:
      - -s
      - -noreboot
  - name: windows-driver-580
    version: '581.80'
    file: 581.80-desktop-win10-win11-64bit-international-dch-whql.exe
    sha256: 0a08462764f4d36eeecb8da6abfc01a6e32c94359b9e1e3287399f057c1d2839
    url: https://us.download.nvidia.com/Windows/581.80/581.80-desktop-win10-win11-64bit-international-dch-whql.exe
    size: null
    flags:
      - -s
      - -noreboot
  - name: python
    version: 3.10.11
    file: python-3.10.11-amd64.exe
    sha256: d8dede5005564b408ba50317108b765ed9c3c510342a598f9fd42681cbe0648b
    url: https://www.python.org/ftp/python/3.10.11/python-3.10.11-amd64.exe
    size: null
    flags:
      - /quiet
      - InstallAllUsers=1
      - TargetDir={dest}
      - Include_launcher=0
      - AssociateFiles=0
      - Shortcuts=0
  - name: vc-redist
    version: 14.44.35211.0
    file: VC_redist.x64.exe
    sha256: cc0ff0eb1dc3f5188ae6300faef32bf5beeba4bdd6e8e445a9184072096b713b
    url: https://download.visualstudio.microsoft.com/download/pr/73aabf2e-9532-4f68-99f7-3247081a619c/CC0FF0EB1DC3F5188AE6300FAEF32BF5BEEBA4BDD6E8E445A9184072096B713B/VC_redist.x64.exe
    size: null
    flags:
      - /install
      - /quiet
      - /norestart
  - name: visual-studio
    version: 16.11.57
    file: vs_BuildTools.exe
    sha256: db28d1d0ce7b20c394e5625c55ca64028da9eb7c7db1a9e5481e90d61e46aaf1
    url: https://download.visualstudio.microsoft.com/download/pr/90e331b1-af3c-4d1e-8d5f-63fd3eac3e29/db28d1d0ce7b20c394e5625c55ca64028da9eb7c7db1a9e5481e90d61e46aaf1/vs_BuildTools.exe
    size: null
    flags:
      - --quiet
      - --wait
      - --norestart
  - name: cuda
    version: 11.2.2
    file: cuda_11.2.2_461.33_win10.exe
    sha256: e572654ac90ea720b73cf72f14af6b175dddf4ff282af822e32c19d63f0284c4
    url: https://developer.download.nvidia.com/compute/cuda/11.2.2/local_installers/cuda_11.2.2_461.33_win10.exe
    size: null
    flags:
      - -s
      - -n
      - -log:{logs}
      - -loglevel:6
      - nvcc_11.2
      - cuobjdump_11.2
      - nvprune_11.2
      - nvprof_11.2
      - cupti_11.2
      - cublas_11.2
      - cublas_dev_11.2
      - cudart_11.2
      - cufft_11.2
      - cufft_dev_11.2
      - curand_11.2
      - curand_dev_11.2
      - cusolver_11.2
      - cusolver_dev_11.2
      - cusparse_11.2
      - cusparse_dev_11.2
      - npp_11.2
      - npp_dev_11.2
      - nvrtc_11.2
      - nvrtc_dev_11.2
      - nvml_dev_11.2
  - name: cudnn
    version: 8.1.0.77
    file: cudnn-11.2-windows-x64-v8.1.0.77.zip
    sha256: f5a23402ebed5b2add2ae0dc79df42f055f5851bbb3b1d0f6aa9dcdeeb9346ce
    url: https://developer.download.nvidia.com/compute/redist/cudnn/v8.1.0/cudnn-11.2-windows-x64-v8.1.0.77.zip
    size: null
