"""What a locked environment takes on a Linux host's disk, as the data that the plan reads."""

from typing import Any

from gpulab.catalog import catalog
from gpulab.lock.format import Lock, Package
from gpulab.versions import numbers

GB = 10**9
# A wheel of this size is looked for on the host, which may have it already.
LARGE_BYTES = 50 * 10**6


def of_packages(lock: Lock) -> dict[str, Any]:
    """In bytes. `large` and `gpu` are by `name-version`, and `small` is the sum of the others."""
    on_cpu = [package for package in lock.packages if not package.gpu_only]
    large = [package for package in on_cpu if package.installed_bytes >= LARGE_BYTES]
    small = [package for package in on_cpu if package not in large]
    return {
        "python": sum(package.installed_bytes for package in lock.interpreter),
        "small": sum(package.installed_bytes for package in small),
        "large": _by_name(large),
        "gpu": _by_name([package for package in lock.packages if package.gpu_only]),
    }


def _by_name(packages: list[Package]) -> dict[str, int]:
    return {f"{p.name.replace('-', '_')}-{p.version}": p.installed_bytes for p in packages}


def of_vendor_file(name: str, version: str) -> dict[str, int]:
    """Empty for a file that is not unpacked into the prefix."""
    uses = [use for use in catalog().disk.get(name, []) if numbers(use.since) <= numbers(version)]
    if not uses:
        return {}
    return {
        "estimated_size": round(uses[-1].download_gb * GB),
        "installed_bytes": round(uses[-1].installed_gb * GB),
    }
