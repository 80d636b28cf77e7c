"""The lab's proxy and CA, as the variables that apt, uv, pip and students' programs read.

The password travels only as a module's argument: a task's `environment` would show in -vvv and in
the host's list of processes.
"""

from __future__ import annotations

from typing import TYPE_CHECKING
from urllib.parse import quote

if TYPE_CHECKING:
    from .inputs import Network

AUTHORITY_VARIABLES = ("SSL_CERT_FILE", "PIP_CERT", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE")
LOCAL = ["localhost", "127.0.0.1"]
HOOK = "gpulab-network.pth"
VARIABLES = "variables.json"
ARGUMENT = {
    "type": "dict",
    "default": {},
    "options": {
        "proxy": {"type": "str"},
        "no_proxy": {"type": "list", "elements": "str"},
        "user": {"type": "str"},
        "password": {"type": "str", "no_log": True},
        "authority": {"type": "str"},
    },
}


def is_set(network: Network) -> bool:
    return bool(network.get("proxy") or network.get("authority"))


def exports(network: Network, bundle: str) -> dict[str, str]:
    """For anyone to read. `bundle` is the host's file with the usual authorities and the lab's."""
    found = dict.fromkeys(AUTHORITY_VARIABLES, bundle) if network.get("authority") else {}
    if proxy := network.get("proxy"):
        direct = ",".join([*LOCAL, *(network.get("no_proxy") or [])])
        found.update(http_proxy=proxy, https_proxy=proxy, no_proxy=direct)
    return found


def login(network: Network) -> str:
    """The proxy's URL with the account in it, or nothing where it needs none."""
    proxy, user = network.get("proxy"), network.get("user")
    if not (proxy and user):
        return ""
    password = quote(network.get("password") or "", safe="")
    return proxy.replace("://", f"://{quote(user, safe='')}:{password}@", 1)


def hook(variables: str) -> str:
    """A .pth file that gives each Python of an environment the exports in that JSON file.

    It serves the launcher, a kernel and an editor alike, and a student's own settings win.
    """
    return (
        f"import json, os, pathlib; path = pathlib.Path({variables!a}); "
        "found = json.loads(path.read_text())['variables'] if path.exists() else {}; "
        "os.environ.update(dict(found, **os.environ)) if found else None\n"
    )
