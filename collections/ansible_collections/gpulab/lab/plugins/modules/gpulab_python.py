"""Installs a locked Python."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ansible_collections.gpulab.lab.plugins.module_utils.linux import (
    network,
    network_files,
    tools,
    trees,
)
from ansible_collections.gpulab.lab.plugins.module_utils.linux.owned import Owned
from ansible_collections.gpulab.lab.plugins.module_utils.linux.run import finish

DOCUMENTATION = """
module: gpulab_python
short_description: Install a Python from locked conda packages
description: Every package is checked against its sha256. A whole folder is left alone.
options:
  root: {description: The prefix., type: str, required: true}
  dest: {description: The folder to make., type: str, required: true}
  packages: {description: The lock's interpreter packages., type: list, elements: dict, required: true}
  channel: {description: The channel's name or a mirror's URL. GPULAB_CONDA_CHANNEL overrides it., type: str, required: true}
  tools: {description: Hashed requirements for uv and py-rattler., type: list, elements: str, required: true}
  network: {description: The lab's proxy with its account and the CA., type: dict}
"""


def main() -> None:
    module = AnsibleModule(
        argument_spec={
            "root": {"type": "str", "required": True},
            "dest": {"type": "str", "required": True},
            "packages": {"type": "list", "elements": "dict", "required": True},
            "channel": {"type": "str", "required": True},
            "tools": {"type": "list", "elements": "str", "required": True},
            "network": network.ARGUMENT,
        }
    )
    network_files.log_in(module)
    params = module.params
    root, tree = Path(params["root"]), Path(params["dest"])

    def work() -> dict[str, Any]:
        with trees.exclusive(root):
            if not trees.fault(tree):
                return {"changed": False}
            owned = Owned(root)
            owned.claim(tools.tools_folder(root, params["tools"]))
            installers = tools.ensure_tools(root, params["tools"])
            channel = os.environ.get("GPULAB_CONDA_CHANNEL") or params["channel"]
            with owned.filling(tree):
                tools.install_python(installers, tree, params["packages"], channel)
        return {"changed": True}

    finish(module, work)


if __name__ == "__main__":
    main()
