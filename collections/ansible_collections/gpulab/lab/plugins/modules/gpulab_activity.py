"""Says who and what is at work on a Linux host."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ansible_collections.gpulab.lab.plugins.module_utils.linux import activity
from ansible_collections.gpulab.lab.plugins.module_utils.linux.run import finish

DOCUMENTATION = """
module: gpulab_activity
short_description: List the people logged in and the GPU jobs, and name this boot
description: Changes nothing. It needs root.
"""


def main() -> None:
    module = AnsibleModule(argument_spec={}, supports_check_mode=True)

    def work() -> dict[str, Any]:
        return {
            "changed": False,
            "people": activity.people(int(os.environ.get("SUDO_UID", os.getuid()))),
            "jobs": activity.gpu_jobs(),
            "boot_id": Path("/proc/sys/kernel/random/boot_id").read_text().strip(),
        }

    finish(module, work)


if __name__ == "__main__":
    main()
