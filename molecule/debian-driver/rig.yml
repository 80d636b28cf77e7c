---
hosts:
  rtx2060: {suite: bookworm, card: "1f08", bound_to: nouveau}
  rtx5070: {suite: trixie, card: "2f04", bound_to: nouveau}
standins:
  cuda: {file: cuda_11.8.run}
  cudnn: {file: cudnn-8.9.7-archive.tar.xz}
  nvidia-driver-470: {file: NVIDIA-470.run}
  nvidia-driver-580: {file: NVIDIA-580.run}
