"""Writes the lab's proxy and CA where a host's installers and students' programs find them."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ansible_collections.gpulab.lab.plugins.module_utils.linux import network, network_files, trees
from ansible_collections.gpulab.lab.plugins.module_utils.linux.layout import MARKER
from ansible_collections.gpulab.lab.plugins.module_utils.linux.owned import Owned
from ansible_collections.gpulab.lab.plugins.module_utils.linux.run import finish

DOCUMENTATION = """
module: gpulab_network
short_description: Put the proxy and the CA to use
description: The password goes only into apt's file, which is root's alone and lies in memory.
options:
  step: {description: The plan's network., type: dict, required: true}
  network: {description: The lab's proxy with its account and the CA., type: dict}
"""


def main() -> None:
    module = AnsibleModule(
        {"step": {"type": "dict", "required": True}, "network": network.ARGUMENT}
    )
    step, settings = module.params["step"], module.params["network"]

    def work() -> dict[str, Any]:
        folder = Path(step["path"])
        folder.parent.mkdir(parents=True, exist_ok=True)
        with trees.exclusive(folder.parent):
            if trees.is_marked(folder.parent / MARKER):  # A mirror's folder is no prefix.
                Owned(folder.parent).claim(folder)
            if step["apt"]:
                network_files.tell_apt(folder, settings)
            return {"changed": network_files.install(folder, settings)}

    finish(module, work)


if __name__ == "__main__":
    main()
