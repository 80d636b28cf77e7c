"""The catalog's facts about Windows, as a plan gets them. catalog/windows.yml explains the keys."""

from typing import TypedDict

from ansible_collections.gpulab.lab.plugins.module_utils.linux.inputs import GpuRules, VendorFile


class InstallerRules(TypedDict):
    arguments: list[str]
    exit_codes: dict[str, list[int]]
    reboots: bool
    minutes: int
    disk_gb: int


class GpuJobs(TypedDict):
    library: str
    vendor_folder: str
    wsl_programs: list[str]


class Feature(TypedDict):
    name: str
    services: list[str]
    from_build: int | None
    below_build: int | None


class WindowsUpdate(TypedDict):
    name: str
    build: int
    revision: int


class WslRules(TypedDict):
    oldest_build: int
    windows_10_update: WindowsUpdate
    oldest_version: str
    features: list[Feature]
    no_virtualization: list[str]
    image_disk_gb: int


class WithWslRules(TypedDict):
    wsl: WslRules


class WindowsCatalog(WithWslRules):
    oldest_build: int
    uv: str
    exit_codes: dict[str, list[int]]
    installers: dict[str, InstallerRules]
    vs_setup: str
    vs_folder: str
    python_repair_arguments: list[str]
    uv_disk_gb: float
    cudnn_disk_gb: int
    gpu_jobs: GpuJobs
    drivers: list[VendorFile]
    checker_id: str


class WindowsRules(WindowsCatalog, GpuRules):
    pass
