"""Which running programs stand in the way of a change, as Find-Program takes it."""

from __future__ import annotations

from pathlib import PureWindowsPath as WinPath

from .layout import Layout
from .rules import WindowsRules
from .steps import Watch


def users_of(refusal: str, *folders: WinPath) -> Watch:
    """Those that run from the folders, or have loaded a library there."""
    return {"refusal": refusal, "files": [f"{f}\\*" for f in folders], "exempt": [], "names": []}


def gpu_jobs(layout: Layout, rules: WindowsRules) -> Watch:
    """Windows cannot see what runs in WSL, so a running WSL counts as a job."""
    jobs = rules["gpu_jobs"]
    exempt = (layout.system_root, layout.program_files / jobs["vendor_folder"])
    return {
        "refusal": "The driver was not replaced, since the GPU or WSL is in use",
        "files": [f"*\\{jobs['library']}"],
        "exempt": [f"{folder}\\*" for folder in exempt],
        "names": list(jobs["wsl_programs"]),
    }
