"""Verifies one environment on a Windows host, with the checker that Linux has.

Arguments: checker, job, and environment unless the job names a Python.
"""

import json
import sys
from pathlib import Path
from typing import Any

from ansible.errors import AnsibleActionFail
from ansible.plugins.action import ActionBase

sys.path.append(str(Path(__file__).resolve().parents[1] / "module_utils"))

from gpulab_host import Data
from gpulab_host.checks import report_of
from gpulab_host.findings import task_result
from gpulab_host.limits import CHECKER_PROCESSES
from gpulab_windows.layout import Layout
from gpulab_windows.machine import facts_of, machine_of


class ActionModule(ActionBase):  # type: ignore[misc]
    _VALID_ARGS = frozenset({"environment", "checker", "job"})

    def run(self, tmp: Any = None, task_vars: Any = None) -> Data:
        super().run(tmp, task_vars)
        env, job = self._task.args.get("environment"), self._task.args["job"]

        def call(module: str, **arguments: object) -> Data:
            result: Data = self._execute_module(module, arguments, task_vars=task_vars)
            if result.get("failed"):
                raise AnsibleActionFail(result=result, message=result.get("msg", module))
            return result

        found = call("gpulab_win_probe", root=str(Layout().root))["found"]
        layout = Layout.of(found["folders"])
        subject: Data = layout.subject(env) if env else {"command": [job["python"]]}
        subject["windows"] = facts_of(machine_of(found, job["device_ids"]))
        done = call(
            "gpulab_win_check",
            python=subject["command"],
            checker=self._task.args["checker"],
            job=json.dumps({**job, "environment": subject}),
            timeout=int(job["timeout"]) * CHECKER_PROCESSES,
        )
        report = report_of(done["output"], done["errors"], done["status"])
        return task_result({env["name"] if env else "python": report})
