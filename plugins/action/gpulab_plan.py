"""Compares a Linux host with the environments of one prefix. It changes nothing.

Arguments: environments, rules, lab_folder (where a relative prefix starts) and settings, none of
them a secret. In check mode it reports a change when the plan is not empty.
"""

import gc
from pathlib import Path
from typing import Any

from ansible.errors import AnsibleActionFail
from ansible.module_utils.common.arg_spec import ArgumentSpecValidator
from ansible.plugins.action import ActionBase
from ansible.utils.display import Display

PACKAGE = Path(__file__).resolve().parents[1] / "module_utils/gpulab_host"
# What the probe imports. Ansible loads this file once, before it forks for each host.
PARTS = (
    "activity added_files cuda_query disk_space driver_api driver_plan file_list files hardware "
    "kernel layout leftovers limits machine module_info network network_files new_driver owned "
    "permissions plan probe refusals scripts secure_boot shadows trees"
)
SOURCES = {f"gpulab_host.{name}": (PACKAGE / f"{name}.py").read_text() for name in PARTS.split()}
SOURCES.update(gpulab_host=(PACKAGE / "__init__.py").read_text())
SETTINGS = {
    "driver_source": {"type": "str", "choices": ["auto", "runfile"], "default": "auto"},
    "reboot": {"type": "str", "choices": ["never", "when-idle", "always"], "default": "never"},
    "keep_downloads": {"type": "bool", "default": False},
    "network": {"type": "dict", "default": {}},
    "mok": {"type": "dict", "default": {}},
}
# What is loaded by now stays for the whole run. The collector need not walk it in every fork.
gc.freeze()


class ActionModule(ActionBase):  # type: ignore[misc]
    _VALID_ARGS = frozenset({"environments", "rules", "lab_folder", "settings"})

    def run(self, tmp: Any = None, task_vars: Any = None) -> dict[str, Any]:
        super().run(tmp, task_vars)
        # Only what users set: validation copies all that it is given, and the rest is large.
        checked = ArgumentSpecValidator(SETTINGS).validate(self._task.args.get("settings", {}))
        if checked.error_messages:
            raise AnsibleActionFail("; ".join(checked.error_messages))
        request = {"lab_folder": None, **self._task.args, "settings": checked.validated_parameters}
        arguments = {"sources": SOURCES, "request": request}
        result: dict[str, Any] = self._execute_module(
            "gpulab_probe", arguments, task_vars=task_vars
        )
        if plan := result.get("plan"):
            for warning in plan.pop("warnings"):
                Display().warning(f"{task_vars['inventory_hostname']}: {warning}")
            result["changed"] = self._task.check_mode and bool(plan["changes"])
            result["diff"] = {"prepared": "".join(f"+ {change}\n" for change in plan["changes"])}
        return result
