"""Keeps programs working that import gpulab's modules by their earlier names.

`from gpulab import spec` finds spec.py in this folder. gpulab itself uses none of these names.
"""

from collections.abc import Callable
from importlib import import_module


def moved_to(**modules: str) -> Callable[[str], object]:
    """A package's `__getattr__`, for the names that it had when it was a single module."""

    def find(name: str) -> object:
        if name not in modules:
            raise AttributeError(name)
        return getattr(import_module(modules[name]), name)

    return find
