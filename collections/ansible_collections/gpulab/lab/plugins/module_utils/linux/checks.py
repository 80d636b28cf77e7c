"""Runs the checker on a Linux host, as an unprivileged account."""

from __future__ import annotations

import json
import os
import pwd
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ansible_collections.gpulab.lab.plugins.module_utils.checker.findings import UNKNOWN, stopped

from . import Result
from .limits import CHECKER_PROCESSES
from .run import as_account, run_limited, tail


def write_checker(folder: Path, checker: dict[str, str]) -> None:
    (folder / "gpulab_check").mkdir(parents=True)
    for file, source in checker.items():
        (folder / "gpulab_check" / file).write_text(source, encoding="utf-8")


def run_checker(checker: dict[str, str], job: Mapping[str, Any], account: str | None) -> Result:
    """With the system's Python, which works where the environment's does not."""
    with tempfile.TemporaryDirectory(prefix="gpulab-", dir="/tmp") as name:
        folder = Path(name)
        folder.chmod(0o755)
        write_checker(folder, checker)
        (folder / "job.json").write_text(json.dumps(job))
        ended = run_limited(
            [sys.executable, "-B", "-m", "gpulab_check", "verify", "job.json"],
            job["timeout"] * CHECKER_PROCESSES,
            **as_account(account),
            env=_environment(account),
            cwd=folder,
        )
    return report_of(ended.output, ended.errors, ended.status)


def _environment(account: str | None) -> dict[str, str]:
    """A fresh login's, so that nothing of root's makes a check pass."""
    if not account:
        return dict(os.environ)
    home = pwd.getpwnam(account).pw_dir
    return {"HOME": home, "USER": account, "PATH": "/usr/bin:/bin", "LANG": "C.UTF-8"}


def report_of(output: str, errors: str, status: int | None) -> Result:
    """The checker's last line is its report. `status` is None where it ran into a time limit."""
    last = output.strip().rpartition("\n")[2]
    if status == 0 and last.startswith("{"):
        report: Result = json.loads(last)
        return report
    ending = "no answer within its time limit" if status is None else f"exit status {status}"
    evidence = f"The checker does not run ({ending}): {tail(errors, 1)}"
    return stopped("broken", "launcher", evidence, UNKNOWN, log=tail(errors))
