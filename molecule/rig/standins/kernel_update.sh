#!/bin/sh
# Stand-in for a kernel update: only an older kernel has the module, and DKMS has only its source.
set -eu
kernel=$(ls /lib/modules)
mkdir -p /boot /lib/modules/5.0.0-1/updates/dkms
cp "/lib/modules/$kernel/updates/dkms/"nvidia.ko* /lib/modules/5.0.0-1/updates/dkms
touch /boot/vmlinuz-5.0.0-1 "/boot/vmlinuz-$kernel"
dkms unbuild "nvidia/$(basename /usr/src/nvidia-[0-9]* | cut -d- -f2)" -k "$kernel"
