"""What the generator needs to know of a target."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from ansible_collections.gpulab.lab.plugins.module_utils.linux import inputs
from ansible_collections.gpulab.lab.plugins.plugin_utils.packages import package_id
from gpulab.labfile.spec import Environment, Override
from gpulab.lock.format import Lock
from gpulab.resolve.downloads import Download
from gpulab.resolve.stack import Stack


@dataclass(frozen=True)
class Step:
    """One task of a rendered role. It runs what the plan has for `package`."""

    title: str
    tag: str
    package: str
    version: str = ""


@dataclass(frozen=True)
class Target:
    """Its templates are in render/templates/roles/ROLE, and its facts in catalog/targets.yml."""

    role: str
    # The files that it needs whatever the framework is.
    own_files: Callable[[Environment, Stack], list[Download]]
    drivers: Callable[[Mapping[str, Override]], list[Download]]
    # One environment as the role reads it. The last argument is the drivers.
    variables: Callable[[str, Environment, Stack, Lock, Sequence[Download]], inputs.Environment]
    # The vendors' products that the role installs for these environments, in order.
    steps: Callable[[Sequence[inputs.Environment]], list[Step]]


def file_steps(envs: Sequence[inputs.Environment], name: str, tag: str) -> list[Step]:
    """One for each version of that file."""
    files = (file for env in envs for file in env["downloads"] if file["name"] == name)
    steps = (
        Step(Download(name, file["version"]).title, tag, package_id(file), file["version"])
        for file in files
    )
    return list(dict.fromkeys(steps))
