"""What a locked environment takes on a Linux host's disk, as the data that the plan reads."""

from ansible_collections.gpulab.lab.plugins.module_utils.linux import inputs
from gpulab.catalog import catalog
from gpulab.lock.format import Lock, Package
from gpulab.versions import numbers

GB = 10**9
# A wheel of this size is looked for on the host, which may have it already.
LARGE_BYTES = 50 * 10**6


def of_packages(lock: Lock) -> inputs.DiskUse:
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


def add_to(file: inputs.VendorFile) -> None:
    """Only a file that is unpacked into the prefix gets its sizes."""
    known = catalog().disk.get(file["name"], [])
    if uses := [use for use in known if numbers(use.since) <= numbers(file["version"])]:
        file["estimated_size"] = round(uses[-1].download_gb * GB)
        file["installed_bytes"] = round(uses[-1].installed_gb * GB)
