"""What preflight shows of a Windows host's plan."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from ansible_collections.gpulab.lab.plugins.module_utils.linux import HostError
from ansible_collections.gpulab.lab.plugins.module_utils.linux.plan import download_bytes
from ansible_collections.gpulab.lab.plugins.module_utils.linux.steps import Preflight

from .host import Host
from .machine import hardware_of


class RefusalError(HostError):
    """With as much as was planned until then."""

    def __init__(self, error: HostError, preflight: Preflight) -> None:
        super().__init__(str(error), error.status)
        self.preflight = preflight


def summary(host: Host) -> Preflight:
    steps = host.steps
    return {
        "changes": steps.installs + steps.settings + steps.tidying,
        "download_bytes": download_bytes(steps.downloads, host.to_build),
        # One serves all the installers of a target.
        "reboots": 1 if host.machine.reboot_pending or host.expects_reboot else 0,
        "hardware": hardware_of(host.found, host.machine),
    }


@contextmanager
def reported(host: Host) -> Iterator[None]:
    try:
        yield
    except HostError as error:
        raise RefusalError(error, summary(host)) from None
