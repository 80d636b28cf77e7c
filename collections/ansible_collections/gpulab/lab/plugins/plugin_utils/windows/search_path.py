"""Edits the machine's PATH as text, so that every other entry stays exactly as it was."""

from __future__ import annotations

import re
from pathlib import PureWindowsPath as WinPath


def _path(entry: str) -> WinPath:
    return WinPath(entry.strip().strip('"'))


def arrange(
    current: str,
    libraries: list[WinPath],
    commands: list[WinPath],
    rivals: list[str],
    root: WinPath,
) -> str:
    """Put `libraries` ahead of the first folder with the same DLLs, and `commands` anywhere.

    `rivals` are the entries that were seen to hold such DLLs. Entries under `root` that are no
    longer wanted go.
    """
    majors = {m[1] for path in libraries if (m := re.search(r"\\CUDA\\v(\d+)\.", str(path)))}
    entries = current.split(";") if current else []

    def competes(entry: str) -> bool:
        same_major = any(f"\\cuda\\v{major}." in str(_path(entry)).lower() for major in majors)
        return entry in rivals or same_major or _path(entry) in libraries

    first = next((index for index, entry in enumerate(entries) if competes(entry)), None)
    result: list[str] = []
    missing = list(commands)
    for index, entry in enumerate(entries):
        if index == first:
            result += map(str, libraries)
        if _path(entry) in missing:
            missing.remove(_path(entry))
            result.append(entry)
        elif _path(entry) not in libraries and not _path(entry).is_relative_to(root):
            result.append(entry)
    has_closing_semicolon = result[-1:] == [""]
    end = len(result) - 1 if has_closing_semicolon else len(result)
    result[end:end] = map(str, (libraries if first is None else []) + missing)
    return ";".join(result)


def recover(saved: str, expanded: str, current: str) -> str:
    """PATH from before an installer, and what has been added since.

    An entry that is an old one expanded, or the cut-off start of one, is no addition.
    """
    old = [*saved.split(";"), *expanded.split(";")]
    *entries, last = current.split(";")
    if not any(entry.startswith(last) for entry in old):
        entries.append(last)
    return ";".join([saved, *(entry for entry in entries if _path(entry) not in map(_path, old))])


def added(before: str, after: str) -> list[WinPath]:
    old = list(map(_path, before.split(";")))
    return [_path(entry) for entry in after.split(";") if entry and _path(entry) not in old]


def without(current: str, folders: list[WinPath], root: WinPath) -> str:
    """Those folders go, and all under `root`."""
    entries = current.split(";")
    return ";".join(
        e for e in entries if _path(e) not in folders and not _path(e).is_relative_to(root)
    )
