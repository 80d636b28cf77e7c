#!/bin/sh
# Stand-in for NVIDIA's driver run-file. A tar with a small module and the fake libcuda follows the
# last line. It refuses what nvidia-installer 470 and 580 refuse, in their order. A container has no
# kernel of its own, so the kernel that it is given always counts as the running one.
set -eu
version=@VERSION@
branch=${version%%.*}
refuse() { echo "ERROR: $1" >&2; exit 1; }

kernel='' silent='' dkms='' nouveau_check=1 loads=1 beside_running='' licence=NVIDIA
for flag; do
    case $branch:$flag in
    *:--silent) silent=1 ;;
    *:--no-nouveau-check) nouveau_check='' ;;
    *:--dkms) dkms=1 ;;
    *:--kernel-name=*) kernel=${flag#*=} ;;
    *:--no-x-check | 580:--kernel-module-type=proprietary) ;;
    580:--kernel-module-type=open) licence='Dual MIT/GPL' ;;
    580:--skip-module-load) loads='' ;;
    580:--allow-installation-with-running-driver) beside_running=1 ;;
    580:--module-signing-*-key=*) [ -r "${flag#*=}" ] || refuse "cannot read ${flag#*=}" ;;
    470:--module-signing-*-key=*) refuse "the real 470 would now turn DKMS off" ;;
    *) refuse "unrecognized option: $flag" ;;
    esac
done
[ -n "$silent" ] || refuse "this would prompt"
[ -n "$dkms" ] && command -v dkms >/dev/null || refuse "DKMS is not asked for, or not installed"
[ -e "/lib/modules/$kernel/build/Makefile" ] || refuse "no kernel source tree for '$kernel'"
users=$(cat /sys/module/nvidia/refcnt 2>/dev/null || echo 0)
[ "$users" = 0 ] || [ -n "$beside_running" ] || refuse "An NVIDIA kernel module 'nvidia' appears to already be loaded in your kernel."
[ ! -e /usr/lib/nvidia/alternate-install-present ] || refuse "the driver is installed in another way"
nouveau=$(readlink /sys/bus/pci/devices/*/driver | grep nouveau || true)
[ -z "$nouveau" ] || [ -z "$nouveau_check" ] || refuse "The Nouveau kernel driver is currently in use by your system."
[ "$branch" = 470 ] || [ -z "$nouveau" ] || [ -z "$loads" ] || refuse "Unable to load the kernel module 'nvidia.ko'."

echo "$* temporary-folder=$(stat -c %a "${TMPDIR:-/tmp}")" >>/var/log/nvidia-installer.log
for old in /usr/src/nvidia-[0-9]*; do
    [ ! -d "$old" ] || { dkms remove "nvidia/${old##*-}" --all && rm -r "$old"; }
done
rm -f /usr/lib/x86_64-linux-gnu/libcuda.so.*
tail -n +"$(awk '/^exit 0$/ { print NR + 1; exit }' "$0")" "$0" | tar -xf - -C / --keep-directory-symlink --no-overwrite-dir
ldconfig
install -m 755 /dev/null /usr/bin/nvidia-uninstall
sed -i "s|@LICENCE@|$licence|" "/usr/src/nvidia-$version/nvidia.c"
if [ "$branch" = 470 ] && dpkg --compare-versions "$kernel" ge 6.10; then
    refuse "implicit declaration of function 'follow_pfn'"
fi
dkms install "nvidia/$version" -k "$kernel"
[ "$branch" != 470 ] || [ -z "$nouveau" ] || refuse "Unable to load the 'nvidia-drm' kernel module."
exit 0
