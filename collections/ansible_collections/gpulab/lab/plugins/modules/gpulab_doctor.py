"""Installs `gpulab doctor` on a Linux host."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ansible_collections.gpulab.lab.plugins.module_utils.linux import doctor, trees
from ansible_collections.gpulab.lab.plugins.module_utils.linux.owned import Owned
from ansible_collections.gpulab.lab.plugins.module_utils.linux.run import finish

DOCUMENTATION = """
module: gpulab_doctor
short_description: Install the checker for anyone to run
description: Writes beside the one in use, and renames last.
options:
  step: {description: The plan's doctor., type: dict, required: true}
  checker: {description: The checker's source by file name., type: dict, required: true}
"""


def main() -> None:
    required = {"type": "dict", "required": True}
    module = AnsibleModule({"step": required, "checker": required})
    step = module.params["step"]

    def work() -> dict[str, Any]:
        tree = Path(step["path"])
        with trees.exclusive(tree.parent):
            Owned(tree.parent).claim(tree)
            doctor.install(tree, step["recipe"], step["lab"], module.params["checker"])
        return {"changed": True}

    finish(module, work)


if __name__ == "__main__":
    main()
