"""Installs NVIDIA's driver from its run-file, for the next boot."""

from __future__ import annotations

import os
import tempfile
from pathlib import Path
from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ansible_collections.gpulab.lab.plugins.module_utils.linux import HostError, trees
from ansible_collections.gpulab.lab.plugins.module_utils.linux.run import finish, run

DOCUMENTATION = """
module: gpulab_driver_runfile
short_description: Run NVIDIA's driver installer with DKMS
description: nouveau and the desktop go on running until the next boot.
options:
  runfile: {description: The run-file of the plan's driver., type: dict, required: true}
  kernel: {description: The kernel to build the module for., type: str, required: true}
"""
LOCK = Path("/run/gpulab-driver.lock")
FLAGS = ("--silent", "--dkms", "--no-nouveau-check", "--no-x-check")
# The last thing that 470 does, when all is installed. It has no flag to leave that out.
LOAD_FAILED = "Unable to load the 'nvidia-drm' kernel module"


def install(runfile: dict[str, Any], kernel: str) -> None:
    command = ["sh", runfile["dest"], *FLAGS, f"--kernel-name={kernel}", *runfile["flags"]]
    # It unpacks itself into a folder whose name can be guessed, and runs what lies there as root.
    with trees.locked(LOCK), tempfile.TemporaryDirectory(dir="/var/tmp") as private:
        try:
            run(command, "NVIDIA's driver installer failed", {**os.environ, "TMPDIR": private})
        except HostError as error:
            if not (runfile.get("load_fails") and LOAD_FAILED in str(error)):
                raise


def main() -> None:
    module = AnsibleModule(
        {"runfile": {"type": "dict", "required": True}, "kernel": {"type": "str", "required": True}}
    )

    def work() -> dict[str, Any]:
        install(module.params["runfile"], module.params["kernel"])
        return {"changed": True}

    finish(module, work)


if __name__ == "__main__":
    main()
