"""Runs gpulab_win_wsl on Windows as the account that owns the distribution."""

from __future__ import annotations

from typing import Any, TypedDict

from ansible.plugins.action import ActionBase
from ansible.plugins.loader import become_loader

from ansible_collections.gpulab.lab.plugins.module_utils.linux import HostError, Result
from ansible_collections.gpulab.lab.plugins.plugin_utils.windows.rules import (
    WindowsRules,
    WithWslRules,
)

PASSWORD = "gpulab_wsl_password"


class Owner(TypedDict):
    """A distribution and its Windows account. None is the account that Ansible connects as."""

    distribution: str
    account: str | None
    memory: str | None


class WayInside(Owner):
    """The option of the connection gpulab_wsl, for the tasks that run in the distribution."""

    connection: str
    rules: WithWslRules


def reason(result: Result) -> str:
    """Why a module failed. One that died before it answered left only its exit code and output."""
    if "module_stdout" not in result:
        return str(result.get("msg", "The module failed."))
    output = (result.get("module_stderr") or result["module_stdout"]).strip()
    return (
        f"PowerShell ended with exit code {result.get('rc')} before it answered. "
        f"It printed: {output[:2000] or 'nothing'}"
    )


def checked(probe: Result) -> Result:
    if probe.get("failed"):
        raise HostError(reason(probe), probe.get("gpulab_status", "broken"))
    return probe


class OwnerAction(ActionBase):  # type: ignore[misc]
    def as_owner(self, owner: Owner, task_vars: Any, **arguments: object) -> Result:
        """With the password among the variables it logs on as the owner; else it is the owner."""
        connection, before = self._connection, self._connection.become
        runas = None
        if password := self._templar.template(task_vars.get(PASSWORD)):
            user = owner["account"] or connection.get_option("remote_user")
            runas = become_loader.get("ansible.builtin.runas")
            runas.set_options(direct={"become_user": user, "become_pass": str(password)})
        # Never the inventory's own become: WSL refuses SYSTEM, and another account has other distributions.
        connection.set_become_plugin(runas)
        try:
            arguments.update(distribution=owner["distribution"], memory=owner["memory"])
            result: Result = self._execute_module(
                "gpulab.lab.gpulab_win_wsl", arguments, task_vars=task_vars
            )
        finally:
            connection.set_become_plugin(before)
        return result

    def way_inside(self, owner: Owner, rules: WindowsRules) -> WayInside:
        if "ansible_connection" in self._task.get_variable_manager().extra_vars:
            raise HostError(
                "`ansible_connection` is set with -e. That would send the tasks for WSL to Windows "
                "too. Set it in the inventory instead. Nothing was changed."
            )
        return {
            **owner,
            "connection": self._connection.ansible_name,
            "rules": {"wsl": rules["wsl"]},
        }

    def run(self, tmp: Any = None, task_vars: Any = None) -> Result:
        result: Result = super().run(tmp, task_vars)
        return result
