"""Keeps a Linux host from sleeping, by a transient unit. The action gpulab_awake calls it."""

from __future__ import annotations

import contextlib
import time
from pathlib import Path
from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ansible_collections.gpulab.lab.plugins.module_utils.linux import HostError
from ansible_collections.gpulab.lab.plugins.module_utils.linux.run import finish, run

DOCUMENTATION = """
module: gpulab_linux_awake
short_description: Hold off sleep for a limited time, or release that hold
description: No power setting is changed, and a reboot ends the hold. It needs root.
options:
  seconds: {description: How long to hold. 0 releases the hold., type: int, required: true}
"""
UNIT = "gpulab-awake.service"
REASON = "A run of gpulab is working on this PC"
ANSWER_SECONDS = 60


def release() -> None:
    with contextlib.suppress(HostError):  # There is no such unit.
        run(["systemctl", "stop", UNIT], "The hold cannot be ended", seconds=ANSWER_SECONDS)


def hold(seconds: int) -> None:
    # Without --what, it would block a shutdown too.
    inhibit = ["systemd-inhibit", "--what=sleep:idle", "--who=gpulab", f"--why={REASON}"]
    command = ["systemd-run", "--collect", f"--unit={UNIT}", *inhibit, "sleep", seconds]
    run(command, "systemd-run fails", seconds=ANSWER_SECONDS)
    deadline = time.monotonic() + ANSWER_SECONDS
    listing = ["systemd-inhibit", "--list", "--no-pager"]
    while "gpulab" not in run(listing, "logind does not answer", seconds=ANSWER_SECONDS):
        if time.monotonic() > deadline:
            raise HostError(f"logind did not list the hold within {ANSWER_SECONDS} seconds.")
        time.sleep(0.05)


def main() -> None:
    module = AnsibleModule({"seconds": {"type": "int", "required": True}})

    def work() -> dict[str, Any]:
        if Path("/run/systemd/system").is_dir():  # Without systemd, no desktop suspends the PC.
            release()
            if module.params["seconds"]:
                hold(module.params["seconds"])
        return {"changed": False}

    finish(module, work)


if __name__ == "__main__":
    main()
