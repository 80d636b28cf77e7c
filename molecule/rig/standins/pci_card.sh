#!/bin/sh
# Stand-in for an NVIDIA card in a virtual machine. It runs at each boot, and nouveau takes the card
# unless it is blocked.
set -eu
card=/run/rig-pci/0000:01:00.0
mkdir -p "$card"
echo 0x10de >"$card/vendor"
echo 0x030000 >"$card/class"
echo "0x$(cat /etc/rig-card)" >"$card/device"
grep -qs '^blacklist nouveau' /etc/modprobe.d/*.conf || ln -s ../../drivers/nouveau "$card/driver"
mount --bind /run/rig-pci /sys/bus/pci/devices
