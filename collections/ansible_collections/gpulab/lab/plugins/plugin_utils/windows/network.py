"""The lab's proxy and CA on Windows: for downloads, for pip and uv, and for students."""

from __future__ import annotations

import ipaddress
import re
import ssl
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

from ansible_collections.gpulab.lab.plugins.module_utils.linux.inputs import Network
from ansible_collections.gpulab.lab.plugins.module_utils.linux.network import LOCAL

from .steps import Route

CERTIFICATE = re.compile(r"-----BEGIN CERTIFICATE-----([^-]+)-----END CERTIFICATE-----")


def public(network: Network) -> Network:
    """What a plan may hold. The account goes to the modules by itself."""
    kept: Network = {}
    for key in ("proxy", "no_proxy", "authority"):
        if network.get(key):
            kept[key] = network[key]
    return kept


def route(network: Network, url: str) -> Route:
    """For gpulab_win_download. Without a proxy of the lab's, Windows' own setting holds."""
    proxy, host = network.get("proxy"), urlsplit(url).hostname or ""
    direct = [*LOCAL, *(network.get("no_proxy") or [])]
    if proxy and any(_covers(entry, host) for entry in direct):
        proxy = ""
    certificates = CERTIFICATE.findall(network.get("authority") or "")
    return {"proxy": proxy, "authorities": ["".join(text.split()) for text in certificates]}


def _covers(entry: str, host: str) -> bool:
    """As uv and pip read no_proxy: a name with all below it, a network, or everything."""
    with suppress(ValueError):
        return ipaddress.ip_address(host) in ipaddress.ip_network(entry, strict=False)
    return entry == "*" or f".{host}".endswith(f".{entry.lower().lstrip('*.')}")


def bundle(network: Network) -> str:
    """The usual authorities and the lab's. Windows' store is no source: it fills on demand."""
    try:
        import certifi

        usual = Path(certifi.where()).read_text("utf-8")
    except ImportError:
        found = ssl.create_default_context().get_ca_certs(binary_form=True)
        usual = "".join(map(ssl.DER_cert_to_PEM_cert, found))
    both = usual + (network["authority"] or "")
    return "".join(f"{match[0]}\n" for match in CERTIFICATE.finditer(both))
