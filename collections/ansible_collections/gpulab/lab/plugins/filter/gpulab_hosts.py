"""Filters that tell, for one host and without walking the inventory, what applies to it."""

import re
from collections.abc import Callable, Container, Iterable, Mapping
from datetime import datetime
from typing import Any

from ansible import context
from ansible.errors import AnsibleError
from ansible.inventory.manager import order_patterns, split_host_pattern
from ansible.utils.display import Display

from ansible_collections.gpulab.lab.plugins.plugin_utils.fleet import freeze
from ansible_collections.gpulab.lab.plugins.plugin_utils.fleet.inventory import matcher


def selects(
    pattern: str, host: str, own_groups: list[str], groups: Iterable[str], hosts: Container[str]
) -> bool:
    """Whether an inventory pattern without subscripts takes in the host, by Ansible's rules."""

    def names(part: str) -> bool:
        matches = matcher(part)
        if any(map(matches, ["all", *own_groups])):
            return True
        by_host = re.search(r"^~|[.?*\[]", part) or not any(map(matches, groups))
        return bool(by_host and matches(host))

    selected = False
    for part in order_patterns(split_host_pattern(pattern)):
        if part[0] in "&!":
            selected = selected and names(part[1:]) == (part[0] == "&")
        else:
            selected = selected or (part == host if part in hosts else names(part))
    return selected


def select(patterns: Mapping[str, str], *about: Any) -> dict[str, bool]:
    """`selects` for each pattern by name. Those with a subscript need the whole inventory."""
    return {name: "[" not in text and selects(text, *about) for name, text in patterns.items()}


def frozen(host: str, switch: object, until: object, reason: object) -> bool:
    """It says why, since the step that leaves the host out cannot."""
    if why := freeze.why(switch, until, reason, datetime.now().astimezone()):
        Display().warning(f"{host} is frozen {why} Nothing on it is changed.")
    return bool(why)


def followed(hosts: object, callback: str, is_running: bool) -> object:
    """A play's hosts, unchanged. It stops a play whose results no callback would keep."""
    only_lists = any(map(context.CLIARGS.get, ("syntax", "listhosts", "listtasks", "listtags")))
    if context.CLIARGS.get("args") and not (is_running or only_lists):
        raise AnsibleError(
            f"The callback {callback} is not running, so this run would leave no report. "
            "Name gpulab's playbook first on the command line, and run `gpulab generate` "
            f"to restore playbooks/callback_plugins/{callback}.py."
        )
    return hosts


class FilterModule:
    def filters(self) -> dict[str, Callable[..., Any]]:
        return {"gpulab_select": select, "gpulab_frozen": frozen, "gpulab_followed": followed}
