"""Lists, or takes away, what gpulab installed on a Linux host."""

from __future__ import annotations

import os
from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ansible_collections.gpulab.lab.plugins.module_utils.linux import removal, wsl
from ansible_collections.gpulab.lab.plugins.module_utils.linux.layout import Layout
from ansible_collections.gpulab.lab.plugins.module_utils.linux.run import finish

DOCUMENTATION = """
module: gpulab_remove
short_description: Remove one environment, or everything under a prefix
description: Returns the lists remove and keep. It refuses what a program still uses.
options:
  prefix: {description: As in lab.yml., type: str, required: true}
  name: {description: The environment. Empty means everything., type: str, default: ""}
  apply: {description: Remove it. Otherwise only list it., type: bool, default: false}
  wsl: {description: Everything includes the proxy and the CA., type: bool, default: false}
  lab_folder: {description: Where a relative prefix starts; the home folder if empty., type: str}
"""


def main() -> None:
    module = AnsibleModule(
        argument_spec={
            "prefix": {"type": "str", "required": True},
            "name": {"type": "str", "default": ""},
            "apply": {"type": "bool", "default": False},
            "wsl": {"type": "bool", "default": False},
            "lab_folder": {"type": "str"},
        },
        supports_check_mode=True,
    )
    params = module.params

    def work() -> dict[str, Any]:
        root = Layout.of({"prefix": params["prefix"], "scope": "user"}, params["lab_folder"]).root
        found = removal.plan_removal(root, params["name"])
        network = wsl.network_files() if params["wsl"] and not params["name"] else []
        if params["apply"] and not module.check_mode:
            if found.paths:
                found = removal.remove(root, params["name"])
            if network:
                wsl.remove_network()
        return {
            "changed": params["apply"] and bool(found.paths or network),
            "remove": [*found.listed, *map(str, network)],
            "keep": found.keep,
            "needs_root": root.exists() and root.stat().st_uid != os.getuid(),
        }

    finish(module, work)


if __name__ == "__main__":
    main()
