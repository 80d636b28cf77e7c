---
# Written by `gpulab generate` from lab.yml. Change that file, not this one.
__debian_due: "{{ __debian_probe.results | map(attribute='plan') | selectattr('changes') }}"
__debian_plan: "{{ __debian_due[__debian_number] }}"

# yamllint disable rule:line-length
# The vendors' files that this role installs. A mirror takes the place of each URL.
__debian_packages:
  - name: nvidia-driver-580
    version: 580.173.02
    file: NVIDIA-Linux-x86_64-580.173.02.run
    sha256: 8d8eb9001e05a9a8a663d3d5d304feb64ef2844ee185ccdfd952786820f46e1b
    url: https://us.download.nvidia.com/XFree86/Linux-x86_64/580.173.02/NVIDIA-Linux-x86_64-580.173.02.run
    size: 398312209
  - name: nvidia-driver-470
    version: 470.256.02
    file: NVIDIA-Linux-x86_64-470.256.02.run
    sha256: d6451862deb695bb0447f3b7cd6268f73e81168c10e2c10597ff3fa01349b1de
    url: https://us.download.nvidia.com/XFree86/Linux-x86_64/470.256.02/NVIDIA-Linux-x86_64-470.256.02.run
    size: 272850014
  - name: cuda
    version: 12.2.2
    file: cuda_12.2.2_535.104.05_linux.run
    sha256: 2b39aae3e7618d9f59a3c8fa1f1bc61f29c0b0e0df75fb05076badb352952ef2
    url: https://developer.download.nvidia.com/compute/cuda/12.2.2/local_installers/cuda_12.2.2_535.104.05_linux.run
    size: null
    estimated_size: 4400000000
    installed_bytes: 7000000000
    flags:
      - --installpath={dest}
  - name: cudnn
    version: 8.9.7.29
    file: cudnn-linux-x86_64-8.9.7.29_cuda12-archive.tar.xz
    sha256: 475333625c7e42a7af3ca0b2f7506a106e30c93b1aa0081cd9c13efb6e21e3bb
    url: https://developer.download.nvidia.com/compute/cudnn/redist/cudnn/linux-x86_64/cudnn-linux-x86_64-8.9.7.29_cuda12-archive.tar.xz
    size: 864984964
    estimated_size: 1000000000
    installed_bytes: 1200000000
  - name: tensorrt
    version: 8.6.1.6
    file: TensorRT-8.6.1.6.Linux.x86_64-gnu.cuda-12.0.tar.gz
    sha256: 0f8157a5fc5329943b338b893591373350afa90ca81239cdadd7580cd1eba254
    url: https://developer.nvidia.com/downloads/compute/machine-learning/tensorrt/secure/8.6.1/tars/TensorRT-8.6.1.6.Linux.x86_64-gnu.cuda-12.0.tar.gz
    size: null
    estimated_size: 3000000000
    installed_bytes: 3000000000
