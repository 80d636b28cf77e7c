"""`gpulab doctor`: checks this machine, or reads a log. Exit status: 0 fine, 1 a fault, 2 bad input."""

import argparse
import json
import os
import shutil
import sys
from typing import Dict, List, Optional

from . import Data, wording
from .children import HOME
from .findings import PASSING
from .ladder import climb
from .logs import diagnose

FORMAT = 1
TIMEOUT, BENCHMARK_SECONDS = 900, 3
UNKNOWN = "No known fault is in this log. To check the machine itself, run `gpulab doctor` on it."


class BadInput(Exception):
    """With the cause and the next step."""


def _show(lines: List[str]) -> None:
    encoding = sys.stdout.encoding or "ascii"
    for line in lines:
        print(wording.printable(line).encode(encoding, "replace").decode(encoding))


def read_log(path: str, as_json: bool) -> int:
    try:
        if path == "-":
            found = diagnose(sys.stdin.buffer)
        else:
            with open(path, "rb") as stream:
                found = diagnose(stream)
    except OSError as error:
        raise BadInput(
            f"{path} cannot be read: {error.strerror}. Name a file, or - to paste."
        ) from None
    lines = []
    for cause in found["causes"]:
        lines += [
            f"{'Cause' if cause['certain'] else 'Possible cause'}: {cause['cause']} [{cause['id']}]",
            f"    Evidence: {cause['evidence']}",
            f"    Next: {cause['fix']}",
        ]
    if found["verdict"] == "harmless":
        lines = ["harmless: the warnings in this log are known, and none is a fault."]
    elif found["verdict"] == "unknown":
        lines = [f"unknown: {UNKNOWN}"]
    if found["unexplained"]:
        lines.append(f"    Not recognised: {found['unexplained']}")
    if as_json:
        print(json.dumps(found, indent=2))
    else:
        _show(lines)
    return 1 if found["verdict"] == "fault" else 0


def installed(path: str) -> Optional[Data]:
    """What the playbook left beside the doctor: environments and device_ids."""
    try:
        with open(path, encoding="utf-8") as file:
            lab: Data = json.load(file)
    except FileNotFoundError:
        return None
    if lab["version"] > FORMAT:
        raise BadInput(f"{path} was written by a newer gpulab. Upgrade gpulab.")
    return lab


def check_machine(lab: Data, python: Optional[str], benchmark: str, as_json: bool) -> int:
    job = {
        "device_ids": lab["device_ids"],
        "timeout": TIMEOUT,
        "benchmark": benchmark,
        "benchmark_seconds": BENCHMARK_SECONDS,
    }
    jobs = {env["name"]: {**job, "environment": env} for env in lab["environments"]}
    if python or not jobs:
        found = shutil.which(python) if python else shutil.which("python") or sys.executable
        if not found:
            raise BadInput(f"{python} is not a program. Give --python the path of an interpreter.")
        jobs = {os.path.abspath(found): {**job, "python": os.path.abspath(found)}}
    reports: Dict[str, Data] = {}
    for name, one in jobs.items():
        print(f"Checking {wording.printable(name)} ...", file=sys.stderr)
        report = reports[name] = climb(one)
        if not as_json:
            passed = [f"Passed: {', '.join(report['passed']) or 'nothing'}"]
            details = passed + wording.figures(report) + wording.faults(report)
            _show([wording.headline(name, report), *(f"    {line}" for line in details)])
    if as_json:
        print(json.dumps({"environments": reports}, indent=2))
    return 0 if all(report["status"] in PASSING for report in reports.values()) else 1


def main() -> int:
    parser = argparse.ArgumentParser(
        "gpulab", description="Why can this PC not compute on its GPU?"
    )
    parser.add_argument("command", choices=["doctor"])
    what = parser.add_mutually_exclusive_group()
    what.add_argument("--log", metavar="FILE", help="read a log instead; - for one that you paste")
    what.add_argument(
        "--python", metavar="EXE", help="check this Python, not gpulab's environments"
    )
    parser.add_argument("--benchmark", choices=["none", "default", "full"], default="none")
    parser.add_argument("--json", action="store_true", help="print one JSON value")
    asked = parser.parse_args()
    try:
        if asked.log is not None:
            return read_log(asked.log, asked.json)
        lab = installed(os.path.join(HOME, "lab.json"))
        if not lab:
            raise BadInput(f"{HOME} has no lab.json. Run site.yml, which installs it.")
        return check_machine(lab, asked.python, asked.benchmark, asked.json)
    except BadInput as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
