"""What the commands print."""

import json
import sys

from rich.console import Console
from rich.table import Table
from rich.text import Text

from gpulab.render import project
from gpulab.resolve.stack import Stack


def examples(*lines: str) -> str:
    """The end of a command's help."""
    return "\n\n".join(["Examples:", *(f"gpulab {line}" for line in lines)])


def say(text: str) -> None:
    print(text, file=sys.stderr)


def show_outcome(outcome: project.Outcome, as_json: bool) -> None:
    statuses = {path.as_posix(): status for path, status in outcome.statuses.items()}
    if as_json:
        print(json.dumps({"files": statuses, "warnings": outcome.warnings}, indent=2))
        return
    changed = [f"{status:>7}  {path}" for path, status in statuses.items() if status != "unchanged"]
    print("\n".join(changed) or "Everything is up to date.")
    for warning in outcome.warnings:
        say(f"warning: {warning}")


def show_stack(name: str, stack: Stack) -> None:
    driver = stack.driver
    limits = [
        driver.min and f"{driver.min} or later",
        driver.max_branch and f"up to branch {driver.max_branch}",
        driver.module and f"{driver.module} module",
    ]
    rows = {
        "TensorFlow": stack.tensorflow,
        "Python": stack.python,
        "CUDA": stack.cuda,
        "cuDNN": stack.cudnn,
        "TensorRT": stack.tensorrt,
        "Driver": ", ".join(str(limit) for limit in limits if limit),
        "Pins": ", ".join(stack.pins),
    }
    table = Table(box=None, show_header=False)
    for label, value in rows.items():
        table.add_row(label, value or "none", Text(stack.reasons.get(label.lower(), ""), "dim"))
    console = Console(markup=False, highlight=False)
    console.print(name if name == stack.target else f"{name} ({stack.target})", style="bold")
    console.print(table)
    for warning in stack.warnings:
        console.print(f" warning: {warning}", style="yellow", soft_wrap=True)
    console.print()
