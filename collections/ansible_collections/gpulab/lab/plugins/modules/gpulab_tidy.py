"""Deletes what serves nothing from a prefix."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ansible_collections.gpulab.lab.plugins.module_utils.linux import leftovers, trees
from ansible_collections.gpulab.lab.plugins.module_utils.linux.run import finish

DOCUMENTATION = """
module: gpulab_tidy
short_description: Delete installers, old versions and the remains of a run that was cut off
description: Only what gpulab recorded as its own goes, unless an environment or a program still uses it.
options:
  root: {description: The prefix., type: str, required: true}
  wanted: {description: Shared folders to keep although no build uses them., type: list, elements: str, required: true}
  keep_downloads: {description: Keep NVIDIA's installers., type: bool, default: false}
"""


def main() -> None:
    module = AnsibleModule(
        argument_spec={
            "root": {"type": "str", "required": True},
            "wanted": {"type": "list", "elements": "str", "required": True},
            "keep_downloads": {"type": "bool", "default": False},
        }
    )
    params = module.params
    root = Path(params["root"])

    def work() -> dict[str, Any]:
        with trees.exclusive(root):
            found = leftovers.tidy(root, map(Path, params["wanted"]), params["keep_downloads"])
        return {"changed": bool(found), "deleted": list(map(str, found))}

    finish(module, work)


if __name__ == "__main__":
    main()
