"""Compares a Windows host with its wsl2 environments. Pure: it reads only what the probes found."""

from __future__ import annotations

import json
from collections.abc import Collection
from pathlib import Path

from ansible_collections.gpulab.lab.plugins.module_utils.linux import Data, HostError, short_id
from ansible_collections.gpulab.lab.plugins.module_utils.linux.layout import Layout as LinuxLayout
from ansible_collections.gpulab.lab.plugins.module_utils.linux.plan import doctor_lab
from ansible_collections.gpulab.lab.plugins.module_utils.linux.scripts import record_text
from ansible_collections.gpulab.lab.plugins.plugin_utils.sources import PLUGINS
from ansible_collections.gpulab.lab.plugins.plugin_utils.windows import preflight, records
from ansible_collections.gpulab.lab.plugins.plugin_utils.windows.builds import peak_bytes
from ansible_collections.gpulab.lab.plugins.plugin_utils.windows.host import GB, Host
from ansible_collections.gpulab.lab.plugins.plugin_utils.windows.installers import plan_driver
from ansible_collections.gpulab.lab.plugins.plugin_utils.windows.layout import (
    WSL_DOWNLOADS,
    WSL_SCRIPTS,
    Layout,
)
from ansible_collections.gpulab.lab.plugins.plugin_utils.windows.machine import facts_of
from ansible_collections.gpulab.lab.plugins.plugin_utils.windows.plan import check_machine, finish
from ansible_collections.gpulab.lab.plugins.plugin_utils.windows.variables import WATCHED

from . import network
from .platform import plan_platform, status_of

FORMAT = 1
# What students open. With personal accounts, Ansible's account builds the image in BUILDER, so
# that nothing of an administrator's own use of NAME is handed to everybody.
NAME, BUILDER = "gpulab", "gpulab-build"
IMAGE = "wsl-image"
EXPORTING = "export the image that each account imports"
PASSWORD_IN_REACH = (
    "Students can read the proxy's password. With `wsl_account` they can be root in the "
    "distribution, and a run that installs there gives it the password. Use a mirror and set the "
    "password only for the mirror's host, or use personal accounts."
)


def settings_of(envs: list[Data]) -> Data:
    """A PC has one distribution, which all of its environments share."""
    first: Data = envs[0]["wsl"]
    for env in envs:
        for key in (key for key in first if env["wsl"][key] != first[key]):
            raise HostError(
                f"{envs[0]['name']} and {env['name']} share this PC's distribution, but differ in "
                f"its {key}. Give both the same `wsl_` settings and artifacts in lab.yml."
            )
    return {**first, "distribution": NAME if first["account"] else BUILDER}


def questions(envs: list[Data], rules: Data, keep_downloads: bool = False) -> Data:
    """The arguments of the machine's probe."""
    layout = Layout()
    texts = [layout.marker, *(layout.wsl / name for name in [*WSL_SCRIPTS, "settings.json"])]
    return {
        "root": str(layout.root),
        "lists": [IMAGE],
        "paths": [],
        "shortcuts": str(layout.start_menu),
        "texts": list(map(str, texts)),
        "downloads": [] if keep_downloads else [str(layout.root / WSL_DOWNLOADS)],
        "variables": WATCHED,
        "features": rules["wsl"]["features"],
    }


def make_plan(
    envs: list[Data],
    found: Data,
    account: Data,
    rules: Data,
    variables: Data,
    lab_network: Data | None = None,
    keep_downloads: bool = False,
    omitted_tags: Collection[str] = (),
) -> Data:
    """`account` is the owner's probe. Without `lab_network`, an image made for any will do.

    Raises HostError, before anything has changed.
    """
    host = Host(found, rules, lab_network, WSL_DOWNLOADS, omitted_tags)
    if settings_of(envs)["account"] and network.has_password(variables, lab_network or {}):
        host.steps.warnings.append(PASSWORD_IN_REACH)
    with preflight.reported(host):
        return _plan(host, envs, account, variables, lab_network is None, keep_downloads)


def _plan(
    host: Host, envs: list[Data], account: Data, variables: Data, any_network: bool, keep: bool
) -> Data:
    wsl, rules = settings_of(envs), host.rules
    check_machine(
        host, envs, rules["wsl"]["oldest_build"], "CUDA in WSL needs {} (Windows 10 21H2)"
    )
    check_owner(wsl["account"], account["user"])
    with host.step("driver") as planned:
        plan_driver(planned, envs)
    usable = False
    with host.step("wsl") as planned:
        usable = plan_platform(planned, wsl, account["version"])
    if usable and account["error"]:
        raise HostError(*status_of(account["error"], rules))

    setup = {
        "user": wsl["user"],
        "exports": network.for_students(variables),
        "authority": network.authority(variables, account["texts"]),
    }
    image = export = None
    importing = f"import {wsl['image']['file']} as {wsl['distribution']}"
    if not account["present"] and "wsl" in host.omitted_tags:
        host.left_out[importing], usable = "wsl", False
    elif not account["present"]:
        image = host.fetch(wsl["image"], ".tar")
    if not wsl["account"]:
        export = _export(host, envs, setup, any_network)
    # An image that lacks a step must never be handed to the students.
    inside = {"python", *(file["name"] for env in envs for file in env["downloads"])}
    if export and (inside.intersection(host.omitted_tags) or not host.will_have(["wsl"])):
        host.left_out[EXPORTING], export = "python", None
    host.steps.disk_bytes += _disk_bytes(host, envs, imports=bool(image), exports=bool(export))
    with host.step("python", after=["wsl", "python"]) as planned:
        _plan_start_menu(planned, envs, wsl)
    host.to_build = envs if image else []  # or else the distribution's own probe counts them

    plan = finish(host, keep or not usable)
    missing = list(plan["installs"])
    if image:
        missing.append(importing)
    if export:
        missing.append(EXPORTING)
    missing += plan["settings"]
    configuring = ["edit .wslconfig"] if account["config_differs"] else []
    changes = missing + configuring + plan["tidying"]
    return {
        **plan,
        "missing": missing,
        "changes": changes,
        "preflight": {**plan["preflight"], "changes": changes},
        "usable": usable,
        "image": image,
        "export": export,
        "configure": account["config_differs"],
        "owner": {key: wsl[key] for key in ("distribution", "account", "memory")},
        "setup": setup,
        "environments": [{**env, "windows": facts_of(host.machine)} for env in envs],
    }


def _disk_bytes(host: Host, envs: list[Data], imports: bool, exports: bool) -> int:
    """The distribution's disk is a file that grows. Inside it, Windows' free space does not show."""
    system = int(host.rules["wsl"]["image_disk_gb"] * GB)
    installed = {} if imports else written_settings(host).get("packages", {})
    needed = sum(
        peak_bytes(env) for env in envs if installed.get(env["name"]) != env["packages_id"]
    )
    if imports:
        needed += system
    if exports:
        needed += system + sum(env["installed_bytes"] for env in envs)
    return needed


def written_settings(host: Host) -> Data:
    """Empty until the Start-menu entries were first written."""
    path = host.layout.wsl / "settings.json"
    return records.read(host.text(path), path)


def check_owner(wanted: str | None, found: str) -> None:
    if wanted and wanted.rpartition("\\")[2].partition("@")[0].casefold() != found.casefold():
        raise HostError(
            f"The distribution must belong to {wanted}, and Ansible is logged on as {found}. "
            f"Connect as {wanted}, or set `gpulab_wsl_password` to its password. Nothing was changed."
        )


def _export(host: Host, envs: list[Data], setup: Data, any_network: bool) -> Data | None:
    """The image is current while it is whole and was made for these environments."""
    recipes = [
        LinuxLayout(Path(env["prefix"])).recipe(env, host.machine.installs_gpu_parts(env))
        for env in envs
    ]
    # A build's record also changes with its fingerprint and its scripts.
    builds = [(recipe["id"], record_text(recipe)) for recipe in recipes]
    recipe = short_id([builds, setup, doctor_lab(envs, host.rules)])
    listed = host.found["lists"].get(IMAGE, {}).get("recipe", "")
    if any_network and listed.startswith(f"{recipe}-"):
        recipe = listed
    elif host.network:
        recipe += f"-{short_id(host.network)}"
    return export_step(host.layout, recipe) if host.fault(IMAGE, recipe) else None


def export_step(layout: Layout, recipe: str) -> Data:
    folder = layout.wsl / "image"
    return {"image": str(folder / "gpulab.tar"), "tree": layout.tree(IMAGE, folder, recipe)}


def _plan_start_menu(host: Host, envs: list[Data], wsl: Data) -> None:
    folder = host.layout.wsl
    for name, source in WSL_SCRIPTS.items():
        host.write(folder / name, (PLUGINS / source).read_text("utf-8"))
    settings = {key: wsl[key] for key in ("account", "user", "memory")}
    settings["packages"] = {env["name"]: env["packages_id"] for env in envs}
    host.write(
        folder / "settings.json", json.dumps({"version": FORMAT, "distribution": NAME, **settings})
    )
    powershell = host.layout.system_root / "System32/WindowsPowerShell/v1.0/powershell.exe"
    for env in envs:
        script = f'"{folder / "start.ps1"}" {env["name"]}'
        host.add_shortcut(
            env, powershell, f"-NoProfile -NoLogo -ExecutionPolicy Bypass -File {script}"
        )
