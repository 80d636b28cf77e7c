---
proxy: true
hosts:
  pc1: {suite: bookworm}
standins:
  cuda: {file: hollow-cuda-old.run}
  cudnn: {file: hollow-cudnn-old.tar.gz}
  nvidia-driver-470: {file: NVIDIA-470.run}
  nvidia-driver-580: {file: NVIDIA-580.run}
# For next/lab.yml, where these differ.
next_standins:
  cuda: {file: hollow-cuda-new.run}
  cudnn: {file: hollow-cudnn-new.tar.gz}
  escape/cudnn: {file: escaping.tar.gz}
