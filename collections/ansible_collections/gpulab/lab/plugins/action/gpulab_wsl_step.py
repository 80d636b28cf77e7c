"""Imports, configures, restarts, exports or unregisters our distribution, as its owner.

Arguments: owner and rules, and gpulab_win_wsl's step, image, tree and unless_running.
"""

from typing import Any

from ansible_collections.gpulab.lab.plugins.module_utils.linux import Result
from ansible_collections.gpulab.lab.plugins.plugin_utils.wsl.owner import OwnerAction, reason
from ansible_collections.gpulab.lab.plugins.plugin_utils.wsl.platform import status_of


class ActionModule(OwnerAction):
    _VALID_ARGS = frozenset({"owner", "rules", "step", "image", "tree", "unless_running"})

    def run(self, tmp: Any = None, task_vars: Any = None) -> Result:
        super().run(tmp, task_vars)
        arguments = dict(self._task.args)
        owner, rules = arguments.pop("owner"), arguments.pop("rules")
        result = self.as_owner(owner, task_vars, **arguments)
        if result.get("failed") and "gpulab_status" not in result:
            result["msg"], result["gpulab_status"] = status_of(reason(result), rules)
        return result
