"""The record of what gpulab made in a prefix. Nothing else there is ever deleted.

A path goes into the record before it is made. Change the record only under the prefix's lock.
"""

from __future__ import annotations

import contextlib
import json
import re
import stat
from collections.abc import Iterator
from pathlib import Path

from . import HostError, added_files, files
from .file_list import MANIFEST, FileList
from .files import read

RECORD, FORMAT = ".gpulab-owned.json", 1
# All of it is ours: a download, uv's cache, or a folder that is still being filled.
SCRATCH = "scratch"
# A folder of which the listed files are ours.
LISTED = "listed"
# A build of which only the links to its Python are left.
RETIRED = "retired"

# How a prefix without a record named its parts.
EARLIER_FOLDERS = re.compile(
    r"builds/.+-[0-9a-f]{8}-\d+|(cuda|cudnn|tensorrt|python)/[\d.]+-[0-9a-f]{8}"
    r"|tools/[0-9a-f]{8}|doctor|network"
)
EARLIER_DOWNLOADS = re.compile(r"downloads/(cuda|cudnn|tensorrt|nvidia-driver-\d+)-[0-9a-f]{16}")
REMAINS = re.compile(r"\.(.+)\.(staging|[0-9a-f]{16}\.partial)")


class Owned:
    """`kinds` says of each path, relative to the prefix, how much of it is ours."""

    def __init__(self, root: Path) -> None:
        self.root = root
        try:
            record = json.loads((root / RECORD).read_bytes())
            if record["version"] > FORMAT:
                raise HostError(f"{root} belongs to a newer gpulab. Upgrade gpulab and generate.")
            self.kinds: dict[str, str] = dict(record["paths"])
            if not all(map(_is_inside, self.kinds)):
                raise ValueError("a path leads out of the prefix")
        except FileNotFoundError:
            self.kinds = _recognised(root)
        except (ValueError, LookupError, TypeError) as error:
            raise HostError(
                f"{root / RECORD} is damaged: {error}. Delete it, and run again."
            ) from None

    def _key(self, path: Path) -> str:
        return path.relative_to(self.root).as_posix()

    def kind(self, path: Path) -> str | None:
        return self.kinds.get(self._key(path))

    def is_unfinished(self, tree: Path) -> bool:
        return self.kind(tree) == SCRATCH and not (tree / MANIFEST).exists()

    def paths(self, *folders: str) -> list[Path]:
        """Those that are there: all of them, or the ones in these folders of the prefix."""
        keys = (key for key in self.kinds if not folders or key.partition("/")[0] in folders)
        return sorted(filter(_is_there, (self.root / key for key in keys)))

    def remains(self) -> list[Path]:
        """The stages and partial downloads that a run left when it was cut off."""
        folders = {(self.root / key).parent for key in self.kinds}
        hidden = (path for folder in folders for path in folder.glob(".*"))
        return sorted(p for p in hidden if (target := _made_for(p)) and self.kind(target))

    def claim(self, path: Path, kind: str = LISTED) -> None:
        if self.kind(path) != kind or not (self.root / RECORD).exists():
            self.kinds[self._key(path)] = kind
            self.save()

    @contextlib.contextmanager
    def filling(self, tree: Path) -> Iterator[None]:
        """For a folder that is made at its final path, and has no list until it is done."""
        if self.is_unfinished(tree):
            self.delete(tree)
        added_files.clear(tree)
        self.claim(tree, SCRATCH)
        try:
            yield
        finally:
            if not self.is_unfinished(tree):
                self.claim(tree, LISTED)

    def save(self) -> None:
        record = {"version": FORMAT, "paths": dict(sorted(self.kinds.items()))}
        files.write(self.root / RECORD, json.dumps(record, indent=1))

    def delete(self, path: Path) -> None:
        """One of `paths` or of `remains`. Files that others added to it stay where they are."""
        for remains in self.remains():
            if path in (remains, _made_for(remains)):
                files.remove(remains)
        if not (kind := self.kind(path)):
            return
        if listed := FileList.of(path):
            added_files.erase(listed)
            files.remove(files.partial_of(path / MANIFEST))
            files.remove(path / MANIFEST)
        elif kind == SCRATCH:
            files.remove(path)
        with contextlib.suppress(OSError):  # It is gone, or holds something that stays.
            path.rmdir()
        del self.kinds[self._key(path)]
        self.save()


def _is_there(path: Path) -> bool:
    """gpulab makes no link at a recorded place, so what lies behind one is somebody else's."""
    try:
        return not stat.S_ISLNK(path.lstat().st_mode)
    except PermissionError:  # Plans and lists are made without root, and the cache is root's alone.
        return True
    except OSError:
        return False


def _is_inside(key: str) -> bool:
    return not {"", ".", ".."} & set(key.split("/"))


def _made_for(remains: Path) -> Path | None:
    """The folder that a stage was for, or the file that a partial download was for."""
    match = REMAINS.fullmatch(remains.name)
    return remains.with_name(match[1]) if match and _is_inside(match[1]) else None


def _recognised(root: Path) -> dict[str, str]:
    """What an earlier gpulab left: known by its exact name and, for a folder, by what is in it."""
    kinds = {"cache/uv": SCRATCH} if _is_there(root / "cache/uv/CACHEDIR.TAG") else {}
    folders = ("builds", "cuda", "cudnn", "tensorrt", "python", "tools", "downloads", ".")
    for found in (path for folder in folders for path in (root / folder).glob("*")):
        path = _made_for(found) or found
        key = path.relative_to(root).as_posix()
        if EARLIER_DOWNLOADS.fullmatch(key):
            kinds[key] = SCRATCH
        elif not EARLIER_FOLDERS.fullmatch(key):
            continue
        elif path != found or (path / MANIFEST).exists():
            kinds[key] = LISTED
        elif bytes(root / "python") in read(path / "pyvenv.cfg"):
            kinds[key] = SCRATCH  # a build that was cut off
    return kinds
