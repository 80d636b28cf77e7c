"""One question to the NVIDIA driver."""

import ctypes
import re
import sys
from typing import Any, Dict, Optional

CAPABILITY_MAJOR, CAPABILITY_MINOR = 75, 76


def library() -> ctypes.CDLL:
    return ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")


def query() -> Dict[str, Any]:
    """The fields of a DriverAnswer. It may crash or hang, so call it in a child process."""
    try:
        cuda = library()
    except OSError as error:
        return {"error": str(error)}
    count = ctypes.c_int()
    status = cuda.cuInit(0) or cuda.cuDeviceGetCount(ctypes.byref(count))
    if status:
        name = ctypes.c_char_p()
        cuda.cuGetErrorName(status, ctypes.byref(name))
        return {
            "error": f"cuInit gave {(name.value or b'error').decode()} ({status})",
            "version": _version(),
        }
    capabilities, names = [], []
    for ordinal in range(count.value):
        device, major, minor = ctypes.c_int(), ctypes.c_int(), ctypes.c_int()
        cuda.cuDeviceGet(ctypes.byref(device), ordinal)
        cuda.cuDeviceGetAttribute(ctypes.byref(major), CAPABILITY_MAJOR, device)
        cuda.cuDeviceGetAttribute(ctypes.byref(minor), CAPABILITY_MINOR, device)
        capabilities.append(f"{major.value}.{minor.value}")
        model = ctypes.create_string_buffer(256)
        cuda.cuDeviceGetName(model, len(model), device)
        names.append(model.value.decode(errors="replace"))
    none = None if capabilities else "the driver sees no GPU"
    return {"error": none, "version": _version(), "capabilities": capabilities, "names": names}


def _version() -> Optional[str]:
    """On Linux, the library's file name ends in it."""
    if sys.platform == "win32":
        return None
    with open("/proc/self/maps", errors="replace") as maps:
        named = re.search(r"/libcuda\.so\.(\d{3,}\.[\d.]+)", maps.read())
    return named.group(1) if named else None
