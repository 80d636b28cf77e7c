"""Probes a Windows host, and plans a removal on the controller. Changes nothing.

Arguments: rules; name, an environment's or empty for everything; and distribution, the consent
to unregister the one that people work in.
"""

import sys
from dataclasses import asdict
from pathlib import Path
from typing import Any

sys.path.append(str(Path(__file__).resolve().parents[1] / "module_utils"))

from gpulab_host import Data, HostError
from gpulab_windows import removal, results
from gpulab_windows.host import Host
from gpulab_wsl2 import removal as wsl
from gpulab_wsl2.owner import OwnerAction, checked


class ActionModule(OwnerAction):
    _VALID_ARGS = frozenset({"rules", "name", "distribution"})

    def run(self, tmp: Any = None, task_vars: Any = None) -> Data:
        super().run(tmp, task_vars)
        try:
            return self._plan(task_vars, **self._task.args)
        except HostError as error:
            return results.failure(error)

    def _plan(self, task_vars: Data, rules: Data, name: str, distribution: bool) -> Data:
        def probe(asked: Data) -> Host:
            result = self._execute_module("gpulab_win_probe", asked, task_vars=task_vars)
            return Host(checked(result)["found"], rules)

        asked = wsl.with_questions(removal.questions())
        host = probe(dict(asked))
        if host.is_prefix():
            host = probe(asked | removal.further_questions(host, name))
        probes = [
            (owner, checked(self.as_owner(owner, task_vars, step="probe"))["account"])
            for owner in wsl.owners(host, distribution)
        ]
        in_wsl = wsl.plan_removal(host, probes, name, distribution)
        if in_wsl["inside"]:
            in_wsl["inside"] = self.way_inside(in_wsl["inside"], rules)
        return {
            "windows": asdict(removal.plan_removal(host, name)),
            "wsl": in_wsl,
        }
