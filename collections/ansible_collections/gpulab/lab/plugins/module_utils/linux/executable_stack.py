"""Lets TensorRT's libraries load under glibc 2.41, which refuses one that asks for an executable stack.

TensorRT 8 to 10.8 ask for it by mistake, in the library that builds engines.
"""

from __future__ import annotations

import os
import shutil
import struct
from pathlib import Path

from . import files
from .file_list import FileList

ELF_64_LITTLE_ENDIAN = b"\x7fELF\x02\x01"
# In the file's header: where the table of segments starts, the size of an entry, and their number.
HEADER = struct.Struct("<32xQ14xHH")
# An entry starts with its type and its flags.
SEGMENT = struct.Struct("<II")
GNU_STACK, EXECUTABLE = 0x6474E551, 1


def clear(folder: Path) -> list[Path]:
    """Takes the request out of the libraries in that folder, and returns those that had it."""
    changed = []
    for library in sorted(folder.glob("lib*.so*")):
        if not library.is_symlink() and (found := _stack_entry(library)):
            offset, flags = found
            # On a copy, since a wheel's file is a hard link into uv's cache.
            copy = Path(shutil.copy(library, files.partial_of(library)))
            with copy.open("r+b") as file:
                file.seek(offset)
                file.write(SEGMENT.pack(GNU_STACK, flags & ~EXECUTABLE))
                file.flush()
                os.fsync(file.fileno())
            changed.append(copy.replace(library))
    return changed


def clear_installed(tree: Path) -> None:
    """For a TensorRT that an earlier gpulab unpacked. Its list of files stays true."""
    if (listed := FileList.of(tree)) and (changed := clear((tree / "lib").resolve())):
        listed.record(f"/{library.relative_to(listed.tree)}" for library in changed)
        listed.save()


def _stack_entry(library: Path) -> tuple[int, int] | None:
    """Its offset and its flags, if it asks for an executable stack."""
    with library.open("rb") as file:
        header = file.read(HEADER.size)
        if not header.startswith(ELF_64_LITTLE_ENDIAN) or len(header) < HEADER.size:
            return None
        start, size, count = HEADER.unpack(header)
        for offset in (start + number * size for number in range(count)):
            file.seek(offset)
            kind, flags = SEGMENT.unpack(file.read(SEGMENT.size).ljust(SEGMENT.size, b"\0"))
            if kind == GNU_STACK and flags & EXECUTABLE:
                return offset, flags
    return None
