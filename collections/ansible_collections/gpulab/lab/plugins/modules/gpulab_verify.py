"""Proves that an unprivileged user can compute in an environment."""

from __future__ import annotations

from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ansible_collections.gpulab.lab.plugins.module_utils.checker.findings import task_result
from ansible_collections.gpulab.lab.plugins.module_utils.linux.checks import run_checker
from ansible_collections.gpulab.lab.plugins.module_utils.linux.layout import ACCOUNT, Layout
from ansible_collections.gpulab.lab.plugins.module_utils.linux.run import finish

DOCUMENTATION = """
module: gpulab_verify
short_description: Check one environment's driver, libraries, computation and speed
description: Fails unless the status is ready or cpu-only. Returns the report either way.
options:
  environment: {description: The environment to check. Without it the job names a Python., type: dict}
  checker: {description: The checker's source by file name., type: dict, required: true}
  job: {description: The checker's settings., type: dict, required: true}
  lab_folder: {description: Where a relative prefix starts; the home folder if empty., type: str}
  user: {description: The account to check as; gpulab's own if empty. Not for a user's scope., type: str}
"""


def verify(params: dict[str, Any]) -> Any:
    env, job, account = params["environment"], params["job"], params["user"]
    if env:
        layout = Layout.of(env, params["lab_folder"])
        account = (account or ACCOUNT) if layout.system else None
        job = {**job, "environment": layout.subject(env)}
    return task_result(
        {env["name"] if env else "python": run_checker(params["checker"], job, account)}
    )


def main() -> None:
    module = AnsibleModule(
        argument_spec={
            "environment": {"type": "dict"},
            "checker": {"type": "dict", "required": True},
            "job": {"type": "dict", "required": True},
            "lab_folder": {"type": "str"},
            "user": {"type": "str"},
        }
    )
    finish(module, lambda: verify(module.params))


if __name__ == "__main__":
    main()
