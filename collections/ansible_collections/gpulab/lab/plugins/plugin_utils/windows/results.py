"""A plan, or the refusal of one, as the result of an Ansible task."""

from __future__ import annotations

from typing import Any

from ansible.utils.display import Display

from ansible_collections.gpulab.lab.plugins.module_utils.linux import Data, HostError
from ansible_collections.gpulab.lab.plugins.plugin_utils.tags import noted

from .preflight import RefusalError


def planned(plan: Data, task: Any, host_name: str) -> Data:
    for warning in plan.pop("warnings"):
        Display().warning(f"{host_name}: {warning}")
    changed = task.check_mode and bool(plan["changes"])
    shown: Data = {"diff": _diff(plan)} if changed and task.diff else {}
    shown |= noted(plan.pop("left_out"), host_name)
    return {"changed": changed, "gpulab_preflight": plan.pop("preflight"), "plan": plan, **shown}


def failure(error: HostError) -> Data:
    known = {"gpulab_preflight": error.preflight} if isinstance(error, RefusalError) else {}
    return {"failed": True, "msg": str(error), "gpulab_status": error.status, **known}


def _diff(plan: Data) -> list[Data]:
    """The changes in words, and each variable with one entry a line."""

    def lines(stored: Data | None) -> str:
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
