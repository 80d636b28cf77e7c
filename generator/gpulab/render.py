"""Renders a lab's Ansible project, in memory."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path

from gpulab import describe, manifest, schema
from gpulab.catalog import catalog
from gpulab.downloads import WSL_FILES
from gpulab.fingerprint import fingerprint
from gpulab.lock.format import Lock
from gpulab.resolve import driver_runfiles, windows_drivers
from gpulab.shipped import blocks_folder
from gpulab.spec import SYSTEM_PREFIX, USER_PREFIX, Lab
from gpulab.stack import Stack
from gpulab.templating import TEMPLATES, render

NATIVE = "windows-native-tf210"
# The rendered roles of each target. The first installs its environments, and holds their locks.
ROLES = {"debian": ["debian"], NATIVE: ["windows_native_tf210"], "wsl2": ["debian", "wsl2"]}

PROJECT = [
    "ansible.cfg",
    "execution-environment.yml",
    "site.yml",
    "playbooks/awake.yml",
    "playbooks/mirror.yml",
    "playbooks/preflight.yml",
    "playbooks/provision.yml",
    "playbooks/remove.yml",
    "playbooks/rollout.yml",
    "playbooks/verify.yml",
    "playbooks/vars/lab.yml",
]


def render_project(
    lab: Lab, stacks: Mapping[str, Stack], locks: Mapping[str, Lock]
) -> dict[Path, bytes]:
    """The files that are made from lab.yml."""
    specs = lab.spec.environments
    targets = {env.target for env in specs.values()}
    runfiles = driver_runfiles(lab.spec.artifacts)
    files = {schema.FILE: schema.content()}
    environments = {}
    for name, env in specs.items():
        parts = (name, env, stacks[name], locks[name])
        if env.target == NATIVE:
            environments[name] = describe.windows_environment(*parts)
        elif env.target == "wsl2":
            environments[name] = describe.wsl_environment(*parts)
        else:
            environments[name] = describe.linux_environment(*parts, runfiles)
        environments[name]["fingerprint"] = fingerprint_of(lab, name, stacks[name], locks[name])
        if env.smoke_test:
            environments[name]["smoke_test"] = {
                "file": env.smoke_test,
                "text": lab.smoke_test(name),
            }
        for file, content in describe.lock_files(locks[name]).items():
            files[Path("roles", ROLES[env.target][0], "files", name, file)] = content

    files[Path("playbooks/files/mirror.json")] = _mirror_list(manifest.entries(lab, stacks, locks))
    if authority := lab.authority():
        files[Path("playbooks/files/ca.pem")] = authority.encode()
    prefixes = {env.root for env in specs.values() if env.target == "debian"}
    values = {
        "network": {"proxy": lab.spec.proxy, "no_proxy": lab.spec.no_proxy, "authority": authority},
        "reboot": lab.spec.reboot,
        "prefixes": sorted({*prefixes, SYSTEM_PREFIX, USER_PREFIX}),
        "cards": catalog().gpus.cards,
        "environments": environments,
        "patterns": {name: env.hosts for name, env in specs.items()},
        "debian": "debian" in targets,
        "windows": NATIVE in targets,
        "wsl": "wsl2" in targets,
        "blocks": needed_roles(lab, stacks),
        "system": any(env.target != NATIVE and env.scope == "system" for env in specs.values()),
        "asks_for_files": any(data.get("by_hand") for data in environments.values()),
        "gpus": describe.gpu_rules(),
        "linux_rules": describe.linux_rules(runfiles),
        "windows_rules": describe.windows_rules(windows_drivers(lab.spec.artifacts)),
    }
    paths = PROJECT + ["requirements.yml"] * (targets != {"debian"})
    for role in {role for target in targets for role in ROLES[target]}:
        found = (TEMPLATES / "roles" / role).rglob("*.j2")
        paths += [path.relative_to(TEMPLATES).with_suffix("").as_posix() for path in found]
    return files | {Path(path): render(path, **values) for path in paths}


def fingerprint_of(lab: Lab, name: str, stack: Stack, lock: Lock) -> str:
    """What the project gives the hosts, and what `gpulab report` expects back from them."""
    env = lab.spec.environments[name]
    return fingerprint(env, stack, lock, lab.smoke_test(name) if env.smoke_test else "")


def _mirror_list(entries: list[manifest.Entry]) -> bytes:
    tools = json.dumps([tool.requirement for tool in catalog().linux.tools])
    lines = ",\n".join(f" {json.dumps(entry)}" for entry in entries)
    return f'{{"tools": {tools},\n"entries": [\n{lines}\n]}}\n'.encode()


def needed_roles(lab: Lab, stacks: Mapping[str, Stack]) -> set[str]:
    """The building blocks that this lab's environments call."""
    roles = {"awake", "verify", "mirror", "linux_remove", "windows_remove"}
    for name, stack in stacks.items():
        if stack.target != "debian":
            roles |= {"windows_installer", "windows_environment"}
        elif stack.uses_cuda and lab.spec.environments[name].scope == "system":
            roles |= {"download", "linux_driver", "linux_reboot"}
        if stack.target == NATIVE:
            continue
        roles.add("python_environment")
        for download in (d for d in stack.downloads if d.name not in WSL_FILES):
            roles |= {"download", "cuda_runfile" if download.name == "cuda" else "nvidia_library"}
    return roles


def copy_blocks(roles: Iterable[str]) -> dict[Path, bytes]:
    source = blocks_folder()
    folders = [
        source / "plugins",
        source / "playbooks/callback_plugins",
        source / "playbooks/vars_plugins",
        *(source / "roles" / role for role in roles),
    ]
    return {
        path.relative_to(source): path.read_bytes()
        for folder in folders
        for path in folder.rglob("*")
        if path.suffix in (".py", ".ps1", ".psm1", ".cs", ".sh", ".ini", ".yml")
    }
