"""Installs the checker as `gpulab doctor`, for anyone on a Linux host."""

from __future__ import annotations

import json
import shlex
import sys
from collections.abc import Mapping
from pathlib import Path

from . import trees
from .checks import write_checker


def install(tree: Path, recipe: str, lab: Mapping[str, object], checker: dict[str, str]) -> None:
    """`lab` tells the doctor this host's environments."""
    # Not a virtual environment's Python, which may be gone tomorrow or closed to students.
    system = Path("/usr/bin/python3")
    python = system if system.exists() else Path(sys.executable).resolve()
    start = shlex.join([str(python), "-IB", str(tree / "gpulab_check/start.py")])
    with trees.staging(tree) as stage:
        write_checker(stage / "new", checker)
        (stage / "new/lab.json").write_text(json.dumps(lab, indent=1))
        (stage / "new/gpulab").write_text(f'#!/bin/sh\nexec {start} "$@"\n')
        (stage / "new/gpulab").chmod(0o755)
        trees.switch(stage / "new", tree, stage, recipe)
