"""A plan, or the refusal of one, as the result of an Ansible task."""

from __future__ import annotations

from typing import Any

from ansible.utils.display import Display

from ansible_collections.gpulab.lab.plugins.module_utils.linux import HostError, Result
from ansible_collections.gpulab.lab.plugins.plugin_utils.left_out import noted

from .preflight import RefusalError
from .probed import Stored


def planned(plan: Result, task: Any, host_name: str) -> Result:
    for warning in plan.pop("warnings"):
        Display().warning(f"{host_name}: {warning}")
    changed = task.check_mode and bool(plan["changes"])
    shown: Result = {"diff": _diff(plan)} if changed and task.diff else {}
    shown |= noted(plan.pop("left_out"), host_name)
    return {"changed": changed, "gpulab_preflight": plan.pop("preflight"), "plan": plan, **shown}


def failure(error: HostError) -> Result:
    known = {"gpulab_preflight": error.preflight} if isinstance(error, RefusalError) else {}
    return {"failed": True, "msg": str(error), "gpulab_status": error.status, **known}


def _diff(plan: Result) -> list[dict[str, str]]:
    """The changes in words, and each variable with one entry a line."""

    def lines(stored: Stored | None) -> str:
        return "".join(f"{entry}\n" for entry in stored["value"].split(";")) if stored else ""

    return [
        {"prepared": "\n".join(f"+ {change}" for change in plan["changes"])},
        *(
            {
                **dict.fromkeys(["before_header", "after_header"], variable["name"]),
                "before": lines(variable["seen"]),
                "after": lines(variable["wanted"]),
            }
            for variable in plan["switch"]["variables"]
        ),
    ]
