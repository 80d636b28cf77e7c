"""What NVIDIA's kernel module on the disk says about itself."""

from __future__ import annotations

import re
from dataclasses import dataclass

# By the module's licence.
KINDS = {"NVIDIA": "proprietary", "Dual MIT/GPL": "open"}
# A certificate's serial number comes right after its version, at the start of its DER form.
SERIAL_WITHIN = 40
SECONDS = 60


@dataclass(frozen=True)
class ModuleInfo:
    """None is unknown. `key` is the serial number of the signing certificate, and empty without one."""

    kind: str | None = None
    key: bytes | None = None

    def is_signed_with(self, certificate: bytes) -> bool:
        return bool(self.key and self.key in certificate[:SERIAL_WITHIN])


def read_module(path: str) -> ModuleInfo:
    import subprocess  # which would slow every probe down

    try:
        said = subprocess.check_output(["/sbin/modinfo", path], timeout=SECONDS)
    except (OSError, subprocess.SubprocessError):
        return ModuleInfo()
    return parse(said.decode(errors="replace"))


def parse(output: str) -> ModuleInfo:
    licence = re.search(r"^license:\s*(.*?)\s*$", output, re.M)
    key = re.search(r"^sig_key:\s*((?:[0-9A-F]{2}:?)+)", output, re.M)
    return ModuleInfo(
        KINDS.get(licence[1]) if licence else None,
        bytes.fromhex(key[1].replace(":", "")) if key else b"",
    )
