"""Builds a locked environment and puts it in use."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ansible_collections.gpulab.lab.plugins.module_utils.linux import (
    builds,
    network,
    network_files,
    scripts,
    tools,
    trees,
)
from ansible_collections.gpulab.lab.plugins.module_utils.linux.layout import Layout
from ansible_collections.gpulab.lab.plugins.module_utils.linux.owned import Owned
from ansible_collections.gpulab.lab.plugins.module_utils.linux.run import finish

DOCUMENTATION = """
module: gpulab_environment
short_description: Build a locked TensorFlow environment
description: Builds beside the one in use and switches a link last. A whole build only gets new scripts.
options:
  recipe: {description: One entry of the plan's environments or updates., type: dict, required: true}
  requirements: {description: The text of the lock's three requirement files., type: dict, required: true}
  tools: {description: Hashed requirements for uv and py-rattler., type: list, elements: str, required: true}
  network: {description: The lab's proxy with its account and the CA., type: dict}
"""


def main() -> None:
    module = AnsibleModule(
        argument_spec={
            "recipe": {"type": "dict", "required": True},
            "requirements": {"type": "dict", "required": True},
            "tools": {"type": "list", "elements": "str", "required": True},
            "network": network.ARGUMENT,
        }
    )
    network_files.log_in(module)
    recipe = module.params["recipe"]
    root = Path(recipe["root"])
    current = Layout(root).current(recipe["name"])

    def work() -> dict[str, Any]:
        with trees.exclusive(root):
            if not trees.fault(current, recipe["id"]):
                if scripts.are_current(current, recipe):
                    return {"changed": False}
                builds.update_scripts(recipe, current)
                return {"changed": True}
            Owned(root).claim(tools.tools_folder(root, module.params["tools"]))
            uv = tools.ensure_tools(root, module.params["tools"])
            build = builds.build_environment(uv, recipe, current, module.params["requirements"])
        return {"changed": True, "path": str(build)}

    finish(module, work)


if __name__ == "__main__":
    main()
