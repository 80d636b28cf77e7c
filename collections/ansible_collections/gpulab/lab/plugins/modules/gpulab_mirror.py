"""Compares the mirror with the locks, and downloads what it lacks."""

from __future__ import annotations

import importlib
import sys
from pathlib import Path
from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ansible_collections.gpulab.lab.plugins.module_utils.linux import (
    HostError,
    network,
    network_files,
    nginx,
    tools,
    trees,
)
from ansible_collections.gpulab.lab.plugins.module_utils.linux.run import finish
from ansible_collections.gpulab.lab.plugins.module_utils.linux.store import (
    RECORD,
    Registries,
    Store,
)

DOCUMENTATION = """
module: gpulab_mirror
short_description: Plan a mirror, or fill its folder
description: Without fill it changes nothing, and in check mode reports a change when the plan is not empty.
options:
  folder: {description: The folder that is served., type: str, required: true}
  entries: {description: The files that the locks name., type: list, elements: dict, required: true}
  fill: {description: Download. It has tools and channel and jobs., type: dict}
  site: {description: Plan. It has port and hosts and allow., type: dict}
  network: {description: The lab's proxy with its account and the CA., type: dict}
"""


def plan(module: Any, store: Store, entries: list[Any]) -> dict[str, Any]:
    asked, folder = module.params["site"], store.folder
    if folder.exists() and not (folder / RECORD).exists():
        others = {path.name for path in folder.iterdir()} - {"files", "wheels", "simple", "conda"}
        if others - {".lock", ".network", "tools", "lost+found"}:
            raise HostError(
                f"{folder} holds files that are not gpulab's. Set another `mirror_folder`."
            )
    addresses, unknown = nginx.allowed(asked["hosts"], asked["allow"])
    if unknown:
        module.warn(
            f"The mirror cannot resolve, and so refuses: {', '.join(unknown)}. Set mirror_allow."
        )
    site = nginx.site(folder, int(asked["port"]), addresses)
    missing = [entry for entry in entries if not store.has(entry)]
    size = sum(entry["size"] or 0 for entry in missing) / 1e9
    serves = (
        nginx.SITE.exists() and nginx.SITE.read_text() == site and nginx.listens(int(asked["port"]))
    )
    changes = [f"fetch {len(missing)} files, at least {size:.1f} GB"] * bool(missing)
    changes += ["write the package index"] * bool(store.stale_pages(entries))
    changes += [f"serve {folder} with nginx"] * (not serves)
    local = [entry for entry in missing if "local" in entry]
    found: dict[str, Any] = {
        "changes": changes,
        "local": local,
        "is_new": not nginx.SITE.exists(),
        "site": {"path": str(nginx.SITE), "text": site},
    }
    settings = module.params["network"]
    step = network_files.step(folder / ".network", settings, apt=True)
    found["network"] = step if network.is_set(settings) else None
    return {"changed": module.check_mode and bool(changes), "plan": found}


def fill(asked: dict[str, Any], store: Store, entries: list[Any]) -> dict[str, Any]:
    with trees.exclusive(store.folder):
        missing = [entry for entry in entries if not store.has(entry)]
        changed = bool(missing or store.stale_pages(entries))
        remote = [entry for entry in missing if "local" not in entry]
        failures = {
            e["path"]: "it is not the file that lab.yml names" for e in missing if "local" in e
        }
        if remote:
            installers = tools.ensure_tools(store.folder, asked["tools"], store.folder / "wheels")
            remote = [entry for entry in remote if not store.has(entry)]
            sys.path.insert(0, str(installers))
            channel = importlib.import_module("rattler").Channel(asked["channel"]).base_url
            registries = Registries.of(str(installers / "bin/uv"), channel)
            errors = store.fill(remote, registries.url_of, int(asked["jobs"]))
            failures.update((path, str(error)) for path, error in errors.items())
        store.save(entries)
    if failures:
        lines = [f"{store.folder / path}: {why}" for path, why in sorted(failures.items())[:5]]
        raise HostError(
            f"{len(failures)} files are missing. Put them there, or run again. {'; '.join(lines)}"
        )
    return {"changed": changed}


def main() -> None:
    module = AnsibleModule(
        argument_spec={
            "folder": {"type": "str", "required": True},
            "entries": {"type": "list", "elements": "dict", "required": True},
            "fill": {"type": "dict"},
            "site": {"type": "dict"},
            "network": network.ARGUMENT,
        },
        required_one_of=[("fill", "site")],
        supports_check_mode=True,
    )
    params = module.params
    network_files.log_in(module)

    def work() -> dict[str, Any]:
        store = Store(Path(params["folder"]))
        if params["fill"] and not module.check_mode:
            return fill(params["fill"], store, params["entries"])
        return plan(module, store, params["entries"])

    finish(module, work)


if __name__ == "__main__":
    main()
