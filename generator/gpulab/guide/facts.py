"""What the guide reader asks of the catalog. Only it loads guides.yml."""

from functools import cache
from importlib.resources import files

import yaml

from gpulab.catalog import Entry, Release, catalog
from gpulab.labfile.yamlfile import Loader
from gpulab.versions import major, numbers


class Facts(Entry):
    last_minors: dict[str, dict[int, int | None]]
    gpu_package_stub: str
    newest_cudnn_drops: str
    oldest_system_python: str
    visual_studio: str
    packages: list[str]

    def is_version(self, product: str, version: str) -> bool:
        """Whether the product has had that version, or may yet."""
        major, minor = numbers(version)[:2]
        last = self.last_minors[product].get(major, -1)
        return last is None or minor <= last


@cache
def facts() -> Facts:
    return Facts(**yaml.load((files("gpulab.catalog") / "guides.yml").read_bytes(), Loader))


def last_on_windows() -> str:
    """The last series that uses a GPU on Windows itself."""
    return [release.series for release in catalog().tensorflow if release.windows_gpu][-1]


def release_for(version: str) -> Release | None:
    wanted = numbers(version)[:2]
    return next((r for r in catalog().tensorflow if numbers(r.series) == wanted), None)


def cuda_fits(cuda: str, release: Release) -> bool:
    """From CUDA 11 on, a later minor version has the same library names."""
    have, need = numbers(cuda)[:2], numbers(release.cuda)
    return have == need or (have > need >= (11,) and major(cuda) == major(release.cuda))


def cudnn_fits(cudnn: str, release: Release) -> bool:
    return major(cudnn) == major(release.cudnn) and numbers(cudnn) >= numbers(release.cudnn)


def python_fits(python: str, release: Release) -> bool:
    return numbers(release.python[0]) <= numbers(python)[:2] <= numbers(release.python[1])
