"""Verifies one environment on a Windows host, with the checker that Linux has.

Arguments: checker, job, and environment unless the job names a Python.
"""

import json
from typing import Any

from ansible.errors import AnsibleActionFail
from ansible.plugins.action import ActionBase

from ansible_collections.gpulab.lab.plugins.module_utils.checker.findings import task_result
from ansible_collections.gpulab.lab.plugins.module_utils.linux import Result
from ansible_collections.gpulab.lab.plugins.module_utils.linux.checks import report_of
from ansible_collections.gpulab.lab.plugins.module_utils.linux.limits import CHECKER_PROCESSES
from ansible_collections.gpulab.lab.plugins.plugin_utils.windows.layout import Layout
from ansible_collections.gpulab.lab.plugins.plugin_utils.windows.machine import facts_of, machine_of


class ActionModule(ActionBase):  # type: ignore[misc]
    _VALID_ARGS = frozenset({"environment", "checker", "job"})

    def run(self, tmp: Any = None, task_vars: Any = None) -> Result:
        super().run(tmp, task_vars)
        env, job = self._task.args.get("environment"), self._task.args["job"]

        def call(module: str, **arguments: object) -> Result:
            result: Result = self._execute_module(module, arguments, task_vars=task_vars)
            if result.get("failed"):
                raise AnsibleActionFail(result=result, message=result.get("msg", module))
            return result

        found = call("gpulab.lab.gpulab_win_probe", root=str(Layout().root))["found"]
        layout = Layout.of(found["folders"])
        subject: dict[str, object] = (
            dict(layout.subject(env)) if env else {"command": [job["python"]]}
        )
        subject["windows"] = facts_of(machine_of(found, job["device_ids"]))
        done = call(
            "gpulab.lab.gpulab_win_check",
            python=subject["command"],
            checker=self._task.args["checker"],
            job=json.dumps({**job, "environment": subject}),
            timeout=int(job["timeout"]) * CHECKER_PROCESSES,
        )
        report = report_of(done["output"], done["errors"], done["status"])
        return task_result({env["name"] if env else "python": report})
