---
hosts:
  server: {suite: bookworm, mirror: true}
  pc1: {suite: bookworm, fake_driver: true}
spare_hosts:
  pc2: {suite: bookworm, fake_driver: true}
standins:
  cuda: {file: cuda_11.8.run}
  cudnn: {file: cudnn-8.9.7-archive.tar.xz}
  tensorrt: {file: TensorRT-8.5.3.1.tar.gz, by_hand: "downloads/Tensor RT {{ 6 * 7 }} $(id) 'x'.tar.gz"}
  nvidia-driver-470: {file: NVIDIA-470.run}
  nvidia-driver-580: {file: NVIDIA-580.run}
