"""NVIDIA's driver files, among which each host chooses its own."""

from collections.abc import Mapping

from gpulab.catalog import catalog
from gpulab.labfile.spec import Environment, Override
from gpulab.resolve import downloads
from gpulab.resolve.downloads import Download
from gpulab.resolve.stack import Stack
from gpulab.versions import major


def driver_runfiles(overrides: Mapping[str, Override]) -> list[Download]:
    """NVIDIA's Linux driver run-files, newest first. Each is overridden as nvidia-driver-BRANCH."""
    files = downloads.known("nvidia-driver", "linux")
    return [
        downloads.choose(f"nvidia-driver-{major(file.version)}", file.version, files, overrides)
        for file in reversed(files)
    ]


def windows_drivers(overrides: Mapping[str, Override]) -> list[Download]:
    """NVIDIA's Windows drivers, newest first. Each is overridden as windows-driver-BRANCH."""
    files = downloads.known("nvidia-driver", "windows")
    return [
        downloads.choose(f"windows-driver-{branch}", version, files, overrides)
        for branch, version in catalog().windows.drivers.items()
    ]


def installs_driver(env: Environment, stack: Stack) -> bool:
    return stack.uses_cuda and env.scope == "system"
