"""Who and what is at work on a Linux host. Only root sees every account's processes."""

from __future__ import annotations

import os
import pwd
import re
from collections.abc import Iterator
from pathlib import Path

from .files import read

PROC = Path("/proc")
# Every CUDA program holds it open. The X server and nvidia-persistenced do not.
COMPUTE_DEVICE = "/dev/nvidia-uvm"
FIRST_UID = 1000
# systemd's dynamic users, which a greeter may be, and nobody.
SERVICE_UIDS = range(60578, 65536)
# They outlast a logout where the account lingers.
MANAGERS = ("systemd", "(sd-pam)")


def _processes(proc: Path) -> Iterator[Path]:
    return (
        path for path in proc.iterdir() if path.name.isdigit() and int(path.name) != os.getpid()
    )


def _name(process: Path) -> str:
    return read(process / "comm").decode(errors="replace").strip()


def _account(uid: int) -> str:
    try:
        return pwd.getpwuid(uid).pw_name
    except KeyError:
        return f"account {uid}"


def people(own_uid: int, root: Path = Path("/")) -> list[str]:
    """Those with a program running, and anyone at the screen or a terminal, but for this login."""
    uids = set()
    for process in _processes(root / "proc"):
        if (found := re.search(rb"^Uid:\s+(\d+)", read(process / "status"), re.M)) and (
            _name(process) not in MANAGERS
        ):
            uids.add(int(found[1]))
    uids = {uid for uid in uids if uid >= FIRST_UID and uid not in SERVICE_UIDS} - {own_uid}
    own_login = read(root / "proc/self/cgroup").decode()
    for session in (path for path in root.glob("run/systemd/sessions/*") if not path.suffix):
        state = dict(re.findall(r"^(\w+)=(.*)$", read(session).decode(errors="replace"), re.M))
        present = state.get("STATE") != "closing" and {"SEAT", "TTY"} & state.keys()
        ours = f"/session-{session.name}.scope" in own_login
        if present and not ours and state.get("CLASS", "").startswith("user"):
            uids.add(int(state["UID"]))
    return sorted(map(_account, uids))


def gpu_jobs(proc: Path = PROC) -> list[str]:
    """From /proc, since nvidia-smi does not start once the driver has been updated under it."""
    return [
        f"{_name(process)} (process {process.name})"
        for process in _processes(proc)
        if COMPUTE_DEVICE in _open_files(process)
    ]


def _open_files(process: Path) -> Iterator[str]:
    try:
        descriptors = list((process / "fd").iterdir())
    except OSError:  # It has ended, or is another account's.
        return
    for descriptor in descriptors:
        try:
            yield os.readlink(descriptor)
        except OSError:
            continue


def in_use(folders: list[Path]) -> set[Path]:
    """Those that a program runs from, or has in its search paths, as a login shell does."""
    used: set[Path] = set()
    # The kernel names a file by where it really lies, which differs behind a link.
    names = {bytes(way) + b"/": path for path in folders for way in (path, path.resolve())}
    for process in _processes(PROC) if folders else ():
        text = b"\0".join(read(process / source) for source in ("environ", "cmdline", "maps"))
        used.update(folder for name, folder in names.items() if name in text)
    return used
