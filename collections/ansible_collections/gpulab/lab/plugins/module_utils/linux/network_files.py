"""Puts the lab's proxy and CA to use on a Linux host, without changing the system's own settings."""

from __future__ import annotations

import json
import os
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from . import network, short_id, trees
from .files import read
from .network import VARIABLES

if TYPE_CHECKING:
    from .inputs import Network
    from .steps import NetworkStep

BUNDLE = "ca.pem"
# Debian's, Red Hat's and SUSE's.
SYSTEM_BUNDLES = (
    "/etc/ssl/certs/ca-certificates.crt",
    "/etc/pki/tls/certs/ca-bundle.crt",
    "/etc/ssl/ca-bundle.pem",
)
# In memory and for root alone, since it may hold the password. It lasts as long as the changes do.
APT_CONFIG = Path("/run/gpulab-apt.conf")


def _texts(folder: Path, settings: Network) -> dict[str, str]:
    exports = network.exports(settings, str(folder / BUNDLE))
    texts = {VARIABLES: json.dumps({"version": trees.FORMAT, "variables": exports}, indent=1)}
    if authority := settings.get("authority"):
        usual = next(filter(None, (read(Path(path)) for path in SYSTEM_BUNDLES)), b"")
        texts[BUNDLE] = f"{usual.decode(errors='replace')}\n{authority}\n"
    return texts


def recipe(folder: Path, settings: Network) -> str:
    return short_id(_texts(folder, settings))


def step(folder: Path, settings: Network, apt: bool) -> NetworkStep:
    """For a plan: where the files go, and the environment of the tasks that follow."""
    variables = network.exports(settings, str(folder / BUNDLE))
    if apt:
        variables["APT_CONFIG"] = str(APT_CONFIG)
    return {"path": str(folder), "apt": apt, "variables": variables}


def install(folder: Path, settings: Network) -> bool:
    if not trees.fault(folder, recipe(folder, settings)):
        return False
    with trees.staging(folder) as stage:
        (stage / "new").mkdir()
        for name, text in _texts(folder, settings).items():
            (stage / "new" / name).write_text(text, encoding="utf-8")
        trees.switch(stage / "new", folder, stage, recipe(folder, settings))
    return True


def tell_apt(folder: Path, settings: Network) -> None:
    """apt reads its own configuration after this file, so a proxy that is set there wins."""
    values = {"https::CAInfo": folder / BUNDLE if settings.get("authority") else ""}
    values.update(dict.fromkeys(("http::Proxy", "https::Proxy"), network.login(settings)))
    lines = (f'Acquire::{key} "{value}";\n' for key, value in values.items() if value)
    trees.write(APT_CONFIG, "".join(lines), 0o600)


def log_in(module: Any) -> None:
    """Give this module and its children the proxy's account, which its results then hide."""
    settings = module.params["network"]
    if url := network.login(settings):
        os.environ.update(http_proxy=url, https_proxy=url)
        module.no_log_values.update(filter(None, [quote(settings["password"] or "", safe="")]))
