"""Gives every host the variables of vars/lab.yml. As `vars_files`, Ansible would parse it anew for each task."""

from pathlib import Path
from typing import Any

from ansible.inventory.group import Group
from ansible.plugins.vars import BaseVarsPlugin

DOCUMENTATION = """
name: gpulab_lab
short_description: The lab that gpulab generated
description: Its variables rank as those of the group all.
"""


class VarsModule(BaseVarsPlugin):  # type: ignore[misc]
    is_stateless = True
    # The lab's folder. The file in its playbooks/vars_plugins sets it.
    lab = Path.cwd()

    def get_vars(self, loader: Any, path: str, entities: list[Any], cache: bool = True) -> Any:
        if not any(isinstance(entity, Group) and entity.name == "all" for entity in entities):
            return {}
        file = str(self.lab / "playbooks/vars/lab.yml")
        return loader.load_from_file(file, cache="all", unsafe=True, trusted_as_template=True)
