"""Makes a prefix and marks it as gpulab's."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ansible_collections.gpulab.lab.plugins.module_utils.linux import trees
from ansible_collections.gpulab.lab.plugins.module_utils.linux.permissions import check_closed
from ansible_collections.gpulab.lab.plugins.module_utils.linux.run import finish

DOCUMENTATION = """
module: gpulab_prefix
short_description: Make a prefix and its marker
description: One call, since each costs half a second.
options:
  marker: {description: The plan's marker with its path and content., type: dict, required: true}
  for_all_users: {description: Refuse a folder that a student could change., type: bool, default: false}
"""


def main() -> None:
    module = AnsibleModule(
        {
            "marker": {"type": "dict", "required": True},
            "for_all_users": {"type": "bool", "default": False},
        }
    )
    marker = module.params["marker"]

    def work() -> dict[str, Any]:
        path = Path(marker["path"])
        path.parent.mkdir(parents=True, exist_ok=True)
        path.parent.chmod(0o755)
        if module.params["for_all_users"]:
            check_closed(path.parent)  # Somebody may have made it since the probe.
        with trees.exclusive(path.parent):
            trees.write(path, json.dumps(marker["content"]))
        return {"changed": True}

    finish(module, work)


if __name__ == "__main__":
    main()
