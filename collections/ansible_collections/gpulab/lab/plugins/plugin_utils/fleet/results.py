"""Reads a task's result, as a callback gets it."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from .records import Data


def items(result: Any) -> list[Data]:
    """The results of a loop, or else the one result."""
    found = result.result.get("results")
    looped = isinstance(found, list) and found and all(isinstance(item, Mapping) for item in found)
    return list(found) if looped else [result.result]
