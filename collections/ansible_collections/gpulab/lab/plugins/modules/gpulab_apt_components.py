"""Enables archive components on a host's own mirrors."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ansible_collections.gpulab.lab.plugins.module_utils.linux import apt_sources
from ansible_collections.gpulab.lab.plugins.module_utils.linux.run import finish, run

DOCUMENTATION = """
module: gpulab_apt_components
short_description: Enable components such as non-free, in every suite of the distribution
description: Writes /etc/apt/sources.list.d/gpulab.list or gpulab.sources. apt's index must be fresh.
options:
  components: {description: The components to enable., type: list, elements: str, required: true}
"""


def main() -> None:
    module = AnsibleModule(
        argument_spec={"components": {"type": "list", "elements": "str", "required": True}}
    )

    def work() -> dict[str, Any]:
        command = [
            "apt-get",
            "indextargets",
            "--format",
            apt_sources.INDEX_FORMAT,
            "Identifier: Packages",
        ]
        index = run(command, "apt's sources cannot be listed")
        missing = apt_sources.missing_components(index, module.params["components"])
        changed = False
        for path, text in apt_sources.own_files(Path("/etc/apt"), missing).items():
            if text != (path.read_text() if path.exists() else ""):
                changed = True
                path.unlink(missing_ok=True)
                if text:
                    path.write_text(text)
        return {"changed": changed}

    finish(module, work)


if __name__ == "__main__":
    main()
