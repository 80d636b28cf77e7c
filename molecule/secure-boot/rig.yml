---
firmware: true
hosts:
  rtx2060: {card: "1f08"}
  rtx5070: {card: "2f04"}
standins:
  nvidia-driver-580: {file: NVIDIA-580.run, by_hand: downloads/NVIDIA-580.run}
