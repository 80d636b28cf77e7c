"""A stack: the versions and files that are known to fit together for one environment."""

from dataclasses import asdict, dataclass, field
from typing import Literal

from gpulab.resolve.downloads import Download


@dataclass(frozen=True)
class Driver:
    """`min` is the oldest that works, `paired` the one that NVIDIA lists for the toolkit."""

    min: str | None = None
    paired: str | None = None
    max_branch: int | None = None
    module: Literal["proprietary", "open", "either"] | None = None


@dataclass
class Stack:
    target: str
    tensorflow: str
    python: str
    cuda_source: str
    requirement: str
    pins: list[str]
    licenses: list[str]
    plugin: str | None = None
    cuda: str | None = None
    cudnn: str | None = None
    tensorrt: str | None = None
    driver: Driver = Driver()
    downloads: list[Download] = field(default_factory=list)
    reasons: dict[str, str] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)

    @property
    def uses_cuda(self) -> bool:
        return self.cuda_source != "none"

    @property
    def uses_gpu(self) -> bool:
        return self.uses_cuda or self.plugin is not None

    def as_json(self) -> dict[str, object]:
        return asdict(self)
