"""Tells whether a failure comes from an installed file that is missing, or closed to this account."""

import csv
import os
import re
import sys
from contextlib import suppress
from pathlib import Path
from typing import Iterator, List, Optional

from . import Fault
from .findings import RERUN

NO_MODULE = re.compile(r"No module named '?([\w.]+)")
DENIED = re.compile(r"Permission denied: '([^']+)'")


def closed_fix(path: str) -> Optional[str]:
    """What to do, where this account may not read `path` or pass through a folder on the way."""
    ways = (Path(path), Path(os.path.realpath(path)))
    folders = [str(folder) for way in ways for folder in reversed(way.parents)]
    closed = [name for name in folders if os.path.isdir(name) and not os.access(name, os.X_OK)]
    if os.path.exists(path) and not os.access(path, os.R_OK):
        closed.append(os.path.realpath(path))
    return f"Let every account read {closed[0]}. On Linux, use `chmod a+rX`." if closed else None


def require_readable(path: str) -> None:
    fix = closed_fix(path)
    if fix:
        raise Fault(f"this account may not read {path}", fix)


def require_file(path: Path) -> None:
    require_readable(str(path))
    if not path.exists():
        raise Fault(f"{path} is missing", RERUN)


def metadata_folders() -> Iterator[Path]:
    """One for each installed distribution."""
    for folder in filter(os.path.isdir, sys.path):
        require_readable(folder)
        yield from Path(folder).glob("*.dist-info")


def recorded_files(metadata: Path) -> List[str]:
    """What the distribution installed, as paths from the folder that holds `metadata`."""
    require_file(metadata / "RECORD")
    with open(str(metadata / "RECORD"), encoding="utf-8", newline="") as record:
        return [row[0].replace("\\", "/") for row in csv.reader(record) if row]


def known_fix(error: str) -> Optional[str]:
    """For a module that was never installed there is none: site.yml would not install it either."""
    denied, missing = DENIED.search(error), NO_MODULE.search(error)
    if denied:
        return closed_fix(denied.group(1))
    if not missing:
        return None
    start = missing.group(1).replace(".", "/")
    with suppress(Fault, OSError, ValueError):
        for metadata in metadata_folders():
            for file in recorded_files(metadata):
                path = str(metadata.parent / file)
                if file.startswith((f"{start}/", f"{start}.")) and not os.access(path, os.R_OK):
                    return closed_fix(path) or RERUN
    # Every lock holds ipykernel.
    return RERUN if start in ("ipykernel", "ipykernel_launcher") else None
