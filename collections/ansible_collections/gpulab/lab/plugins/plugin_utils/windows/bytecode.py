"""Finds damaged bytecode. The probe runs it on the host, with the Python that the files are for.

    python bytecode.py NAMES COUNT

NAMES is a file with one .pyc on each line. The first COUNT were changed after the install, so they
are also compared with their source. It prints the index of each file that is damaged.

It keeps to Python 3.6, and imports only built-in modules: any other may be among the damaged.
"""

import marshal
import sys

MAGIC = sys.modules["_frozen_importlib_external"].MAGIC_NUMBER
HEADER_BYTES = 16 if sys.version_info >= (3, 7) else 12
ENDING = f".{sys.implementation.cache_tag}.pyc"


def read(path: str) -> bytes:
    with open(path, "rb") as file:
        return file.read()


def is_whole(path: str, compare_with_source: bool) -> bool:
    data = read(path)
    if len(data) < HEADER_BYTES or not data.startswith(MAGIC):
        return True  # Python does not load it, and takes the source.
    try:
        code = marshal.loads(data[HEADER_BYTES:])
        if compare_with_source and path.endswith(ENDING):
            folder, _cache, name = path.rpartition("__pycache__")
            source = folder + name[1 : -len(ENDING)] + ".py"
            return bool(code == compile(read(source), source, "exec", dont_inherit=True))
    except Exception:  # What marshal raises for garbage is not defined.
        return False
    return isinstance(code, type(read.__code__))


if __name__ == "__main__":
    for index, name in enumerate(read(sys.argv[1]).decode().splitlines()):
        if not is_whole(name, index < int(sys.argv[2])):
            print(index)
