"""The list of an installed folder's files. It finds damage without hashing, and says what is ours.

A path in a list starts with a slash. The folder itself is the empty path.
"""

from __future__ import annotations

import json
import os
import stat
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from . import HostError, files

MANIFEST = ".gpulab-files.json"
# Version 1 has a key for each file. Versions 1 and 2 leave bytecode out.
MANIFEST_FORMAT = 3


@dataclass
class Comparison:
    """`added` has the names that are not listed, by their folder."""

    missing: list[str] = field(default_factory=list)
    changed: list[str] = field(default_factory=list)
    added: dict[str, set[str]] = field(default_factory=dict)


@dataclass
class FileList:
    """`folders` has `name/signature/name/…` for each, which loads several times faster than a key a file."""

    tree: Path
    recipe: str
    folders: dict[str, str]
    has_bytecode: bool = True

    @classmethod
    def of(cls, tree: Path) -> FileList | None:
        try:
            stored = json.loads((tree / MANIFEST).read_bytes())
        except (OSError, ValueError):
            return None
        version = stored["version"]
        if version > MANIFEST_FORMAT:
            raise HostError(f"{tree} was installed by a newer gpulab. Upgrade gpulab and generate.")
        folders = _by_folder(stored["files"]) if version == 1 else stored["folders"]
        return cls(Path(os.path.realpath(tree)), stored["recipe"], folders, version >= 3)

    def save(self) -> None:
        version = MANIFEST_FORMAT if self.has_bytecode else 2
        stored = {"version": version, "recipe": self.recipe, "folders": self.folders}
        files.write(self.tree / MANIFEST, json.dumps(stored))

    def signatures(self, folder: str) -> dict[str, str]:
        """Of that folder's entries, by name."""
        parts = self.folders[folder].split("/") if folder in self.folders else []
        return dict(zip(parts[::2], parts[1::2]))

    def record(self, paths: Iterable[str]) -> None:
        """List these as they are now. The other entries stay as they are."""
        found = {path: _signature(f"{self.tree}{path}") for path in paths}
        for folder, listed in _by_folder(found).items():
            parts = listed.split("/")
            merged = {**self.signatures(folder), **dict(zip(parts[::2], parts[1::2]))}
            self.folders[folder] = "/".join(f"{name}/{merged[name]}" for name in merged)

    def compare(self) -> Comparison:
        found, base = Comparison(), str(self.tree)
        for parent, listed in self.folders.items():
            parts = listed.split("/")
            names = parts[::2]
            try:
                # Asking the folder for each entry saves the kernel most of its work.
                folder = os.open(base + parent, os.O_RDONLY | os.O_DIRECTORY)
            except OSError:
                found.missing += [_path(parent, name) for name in names]
                continue
            for name, signature in zip(names, parts[1::2]):
                try:
                    if signature != _signature(name, folder):
                        found.changed.append(_path(parent, name))
                except OSError:
                    found.missing.append(_path(parent, name))
            if not parent.endswith("__pycache__") and (
                added := set(os.listdir(folder)).difference(names)
            ):
                found.added[parent] = added
            os.close(folder)
        return found


def is_folder(signature: str) -> bool:
    return " " not in signature


def _signature(path: str, folder: int | None = None) -> str:
    found = os.lstat(path, dir_fd=folder)
    mode, size, modified = found.st_mode, found.st_size, found[stat.ST_MTIME]  # in whole seconds
    if stat.S_ISLNK(mode):
        return "-> " + os.readlink(path, dir_fd=folder).replace("/", "|")
    return f"{mode:o}" if stat.S_ISDIR(mode) else f"{mode:o} {size} {modified}"


def _path(parent: str, name: str) -> str:
    return parent if name == "." else f"{parent}/{name}"


def _by_folder(signatures: dict[str, str]) -> dict[str, str]:
    folders: dict[str, list[str]] = {}
    for path, signature in signatures.items():
        parent, _slash, name = path.rpartition("/")
        folders.setdefault(parent, []).append(f"{name or '.'}/{signature.replace('/', '|')}")
    return {parent: "/".join(listed) for parent, listed in folders.items()}


def walk(tree: Path) -> Iterator[str]:
    """All that is in the folder now, listed or not."""
    yield ""
    start = len(str(tree))
    for folder, folders, names in os.walk(tree):
        yield from (f"{folder[start:]}/{name}" for name in folders + names)


def seal(tree: Path, recipe: str = "") -> None:
    """The last step of an install. A folder without its list counts as not installed."""
    listed = FileList(Path(os.path.realpath(tree)), recipe, {})
    listed.record(path for path in walk(tree) if path != f"/{MANIFEST}")
    listed.save()
