"""The checker behind verify and `gpulab doctor`.

It needs only the standard library and the environment under test, on Python 3.6 or later.
"""

import re
from typing import Any, Dict, Optional, Tuple

Data = Dict[str, Any]


class Fault(Exception):
    """A step's finding, in words for the user. It has a `fix` only where the cause is certain."""

    def __init__(self, evidence: str, fix: Optional[str] = None) -> None:
        super().__init__(evidence)
        self.fix = fix


def numbers(version: str) -> Tuple[int, ...]:
    return tuple(int(part) for part in re.findall(r"\d+", version))
