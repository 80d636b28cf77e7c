"""Gives every host the variables of vars/lab.yml. As `vars_files`, Ansible would parse it anew for each task."""

DOCUMENTATION = """
name: gpulab_lab
short_description: Give every host the variables of the generated lab
description:
  - Reads C(playbooks/vars/lab.yml), which C(gpulab generate) writes, and gives its variables to the
    group C(all). The variables of a host or of another group in C(host_vars) or C(group_vars)
    override them.
  - A lab switches it on with a file in C(playbooks/vars_plugins). You do not have to enable it.
author: The gpulab authors (!UNKNOWN)
"""

# Ansible wants the documentation above the imports.
from pathlib import Path
from typing import Any

from ansible.inventory.group import Group
from ansible.plugins.vars import BaseVarsPlugin


class VarsModule(BaseVarsPlugin):  # type: ignore[misc]
    is_stateless = True
    # The lab's folder. The file in its playbooks/vars_plugins sets it.
    lab = Path.cwd()

    def get_vars(self, loader: Any, path: str, entities: list[Any], cache: bool = True) -> Any:
        if not any(isinstance(entity, Group) and entity.name == "all" for entity in entities):
            return {}
        file = str(self.lab / "playbooks/vars/lab.yml")
        return loader.load_from_file(file, cache="all", unsafe=True, trusted_as_template=True)
