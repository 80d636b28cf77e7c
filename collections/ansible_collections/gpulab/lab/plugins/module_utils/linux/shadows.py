"""Finds added files that Python or the loader would take in place of what gpulab installed."""

from __future__ import annotations

import re
from collections.abc import Container, Iterator
from pathlib import Path

from .file_list import FileList
from .files import read

MODULE_SUFFIXES = (".py", ".pyc", ".so")
# Python searches these before the environment's packages.
STANDARD_LIBRARY = re.compile(r"/lib/python3[\d.]*(/lib-dynload)?")
# Python runs these without being asked to.
RUN_UNASKED = ("__init__", "sitecustomize", "usercustomize")


def shadows(listed: FileList, added: dict[str, set[str]], libraries: Container[str]) -> list[str]:
    found = []
    for folder, names in added.items():
        hiding = {name for name in names if name in libraries}
        if STANDARD_LIBRARY.match(folder):
            hiding.update(_python_files(listed, folder, names))
        found += [f"{folder}/{name}" for name in hiding]
    return sorted(found)


def _python_files(listed: FileList, folder: str, names: set[str]) -> Iterator[str]:
    place = Path(f"{listed.tree}{folder}")
    taken = {*RUN_UNASKED, *map(_module, listed.signatures(folder))}
    # A package that pip added by hand lists its files. It hides nothing, and is left alone.
    by_pip = b"".join(
        read(place / name / "RECORD") for name in names if name.endswith(".dist-info")
    )
    for name in names:
        if name.endswith(".pth") and place.name == "site-packages":
            hides = f"{name},".encode(errors="replace") not in by_pip
        else:
            is_module = name.endswith(MODULE_SUFFIXES) or any((place / name).glob("__init__.*"))
            comes_first = _module(name) in taken or bool(STANDARD_LIBRARY.fullmatch(folder))
            hides = is_module and comes_first
        if hides:
            yield name


def _module(name: str) -> str:
    """The name that a file or folder is imported by. A copy such as six.old.py has none."""
    return re.sub(r"(\.py|\.pyc|(\.cpython-[\w-]+|\.abi3)?\.so)$", "", name)
