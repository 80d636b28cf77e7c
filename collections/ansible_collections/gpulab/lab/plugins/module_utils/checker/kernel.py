"""The kernel that the next boot will run, and what it has for NVIDIA's module.

The checker links to this file, so it keeps to Python 3.6.
"""

import os
import re
import time
from pathlib import Path
from typing import List, NamedTuple, Optional

from . import numbers
from .hardware import read

# Where DKMS, NVIDIA's installer and Ubuntu's prebuilt packages put the module.
MODULE_FOLDERS = ("updates/dkms", "updates", "kernel/drivers/video", "kernel/nvidia-*")
MODULE_NAME = re.compile(r"nvidia(-current(-open)?|-tesla(-\d+)?)?\.ko(\.\w+)?")
MODPROBE_FOLDERS = ("etc/modprobe.d", "lib/modprobe.d")


class Kernel(NamedTuple):
    name: Optional[str] = None
    has_headers: bool = False
    has_module: bool = False
    nouveau_blocked: bool = False
    changed_since_boot: bool = False
    # An older kernel has the module, and this one has not.
    lost_module: bool = False
    # The versions that DKMS built for this kernel, and that the running kernel has loaded.
    built: Optional[str] = None
    loaded: Optional[str] = None
    uses_dkms: bool = False
    old_ram_disk: bool = False
    module: Optional[str] = None
    # What DKMS calls the module that it built, such as nvidia-current.
    dkms_name: Optional[str] = None


def read_kernel(root: Path = Path("/")) -> Kernel:
    """The newest kernel in /boot; where the boot files lie elsewhere, the newest with modules."""
    names = [path.name[len("vmlinuz-") :] for path in root.glob("boot/vmlinuz-*")]
    names = names or [path.name for path in root.glob("lib/modules/*")]
    name = max(names, key=numbers, default=None)
    folder = root / "lib/modules" / (name or "-")
    modules = _modules(folder)
    ram_disks = list(root.glob(f"boot/initrd.img-{name}"))
    builds = sorted(root.glob(f"var/lib/dkms/nvidia*/kernel-{name}-*"))
    blacklists = [
        path
        for place in MODPROBE_FOLDERS
        for path in root.glob(f"{place}/*.conf")
        if re.search(rb"^\s*blacklist\s+nouveau\b", read(path), re.M)
    ]
    return Kernel(
        name=name,
        has_headers=(folder / "build/Makefile").exists(),
        has_module=bool(modules),
        nouveau_blocked=bool(blacklists),
        # A time in the future would ask for a reboot after every reboot.
        changed_since_boot=any(
            _boot_time(root) < _changed(path) <= time.time()
            for path in modules + blacklists + ram_disks
        ),
        lost_module=not modules and any(_modules(root / "lib/modules" / other) for other in names),
        built=max((os.readlink(link).split("/")[0] for link in builds), key=numbers, default=None),
        loaded=read(root / "sys/module/nvidia/version").decode().strip() or None,
        uses_dkms=any(root.glob("var/lib/dkms/nvidia*/*/source")),
        old_ram_disk=any(_changed(disk) < _changed(m) for disk in ram_disks for m in modules),
        module=str(modules[0]) if modules else None,
        dkms_name=builds[-1].parent.name if builds else None,
    )


def _modules(folder: Path) -> List[Path]:
    found = (path for place in MODULE_FOLDERS for path in folder.glob(f"{place}/nvidia*"))
    return [path for path in found if MODULE_NAME.fullmatch(path.name)]


def _changed(path: Path) -> float:
    return path.lstat().st_ctime


def differs(version: Optional[str], libraries: Optional[str]) -> bool:
    """Whether a module's version is known, and is not that of the driver's libraries."""
    return bool(version and libraries and numbers(version) != numbers(libraries))


def _boot_time(root: Path) -> float:
    """When init started, which in a container is later than the kernel did."""
    lines = (root / "proc/stat").read_text().splitlines()
    kernel = next(int(line.split()[1]) for line in lines if line.startswith("btime"))
    try:
        ticks = int((root / "proc/1/stat").read_text().rpartition(")")[2].split()[19])
    except OSError:  # /proc hides other accounts' processes
        ticks = 0
    return kernel + ticks / os.sysconf("SC_CLK_TCK")
