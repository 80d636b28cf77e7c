"""Moves added files that hide installed ones out of gpulab's folders."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ansible_collections.gpulab.lab.plugins.module_utils.linux import added_files, trees
from ansible_collections.gpulab.lab.plugins.module_utils.linux.run import finish

DOCUMENTATION = """
module: gpulab_set_aside
short_description: Move files that hide installed ones into a folder beside
description: Nothing is deleted. A warning says where each file is now.
options:
  root: {description: The prefix., type: str, required: true}
  shadows: {description: The plan's shadows., type: dict, required: true}
"""


def main() -> None:
    module = AnsibleModule(
        {"root": {"type": "str", "required": True}, "shadows": {"type": "dict", "required": True}}
    )

    def work() -> dict[str, Any]:
        with trees.exclusive(Path(module.params["root"])):
            for tree, paths in module.params["shadows"].items():
                there = [path for path in paths if os.path.lexists(tree + path)]
                added_files.set_aside(Path(tree).resolve(), there)
        return {"changed": True}

    finish(module, work)


if __name__ == "__main__":
    main()
