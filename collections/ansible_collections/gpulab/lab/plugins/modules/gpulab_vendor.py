"""Installs one of NVIDIA's downloads into a folder of its own."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ansible_collections.gpulab.lab.plugins.module_utils.linux import trees, vendor
from ansible_collections.gpulab.lab.plugins.module_utils.linux.layout import ACCOUNT
from ansible_collections.gpulab.lab.plugins.module_utils.linux.owned import Owned
from ansible_collections.gpulab.lab.plugins.module_utils.linux.run import finish

DOCUMENTATION = """
module: gpulab_vendor
short_description: Install the CUDA toolkit, cuDNN or TensorRT
description: Installs beside the final folder and renames last. A whole folder is left alone.
options:
  root: {description: The prefix., type: str, required: true}
  src: {description: The checked download on the host., type: str, required: true}
  dest: {description: The folder to make., type: str, required: true}
  libraries: {description: Files that the result must hold., type: list, elements: str, required: true}
  runfile_flags: {description: Given for a CUDA run-file; absent for a tar or a .deb., type: list, elements: str}
  unprivileged: {description: Run the run-file as gpulab's own account., type: bool, default: false}
"""


def main() -> None:
    module = AnsibleModule(
        argument_spec={
            "root": {"type": "str", "required": True},
            "src": {"type": "str", "required": True},
            "dest": {"type": "str", "required": True},
            "libraries": {"type": "list", "elements": "str", "required": True},
            "runfile_flags": {"type": "list", "elements": "str"},
            "unprivileged": {"type": "bool", "default": False},
        }
    )
    root, source, tree = (Path(module.params[name]) for name in ("root", "src", "dest"))
    libraries, flags = module.params["libraries"], module.params["runfile_flags"]

    def work() -> dict[str, Any]:
        with trees.exclusive(root):
            if not trees.fault(tree):
                return {"changed": False}
            Owned(root).claim(tree)
            if flags is None:
                vendor.install_library(source, tree, libraries)
            else:
                account = ACCOUNT if module.params["unprivileged"] else None
                vendor.install_toolkit(source, tree, flags, libraries, account)
        return {"changed": True}

    finish(module, work)


if __name__ == "__main__":
    main()
