"""What gpulab's modules do on a Linux host. Standard library only, Python 3.9 or later.

For a Windows host, the controller uses the parts that only decide: the machine and the choice
of a driver.
"""

from __future__ import annotations

import hashlib
import json
import re
from typing import Any

# What a task returns to Ansible, or a part of that, such as a plan in its JSON form.
Result = dict[str, Any]


class HostError(Exception):
    """Stops this host. `status` is what its report will say."""

    def __init__(self, message: str, status: str = "broken") -> None:
        super().__init__(message)
        self.status = status


def short_id(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:8]


def numbers(version: str) -> tuple[int, ...]:
    return tuple(int(part) for part in re.findall(r"\d+", version))
