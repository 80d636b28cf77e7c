"""Prepares a WSL distribution, in one call since each costs seconds."""

from __future__ import annotations

from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ansible_collections.gpulab.lab.plugins.module_utils.linux import wsl
from ansible_collections.gpulab.lab.plugins.module_utils.linux.run import finish

DOCUMENTATION = """
module: gpulab_wsl_inside
short_description: Set a WSL distribution's user, wsl.conf, proxy and CA
description: Returns restart when wsl.conf changed and the user has nothing running.
options:
  setup: {description: The plan's user and exports and authority., type: dict, required: true}
"""


def main() -> None:
    module = AnsibleModule({"setup": {"type": "dict", "required": True}}, supports_check_mode=True)
    setup = module.params["setup"]

    def work() -> dict[str, Any]:
        steps = wsl.steps(setup)
        for step in () if module.check_mode else steps.values():
            step()
        restart = f"write /{wsl.CONF}" in steps and not wsl.in_use(setup["user"])
        return {"changed": bool(steps), "changes": list(steps), "restart": restart}

    finish(module, work)


if __name__ == "__main__":
    main()
