"""The PowerShell for Windows PCs: the script that prepares one, and the command that adds a key."""

import base64
import ipaddress
from typing import TYPE_CHECKING

from gpulab.errors import GpulabError
from gpulab.render.templating import render

if TYPE_CHECKING:
    from gpulab.hosts.keys import PublicKey


def prepare(controllers: list[str], ssh: bool) -> bytes:
    addresses = list(dict.fromkeys(map(_address, controllers)))
    script = render("hosts/prepare.ps1", controllers=addresses, ssh=ssh)
    return script.replace(b"\n", b"\r\n")


def _address(text: str) -> str:
    """Only digits, a to f, dots, colons and a slash come out, so it is safe between quotes."""
    fix = "Give the controller's IP address as the PCs see it. `ip route get PC` shows it as src."
    try:
        network = ipaddress.ip_network(text.strip())
    except ValueError:
        raise GpulabError(f"--controller {text!r} is not an IP address or network", fix) from None
    first = network.network_address
    if first.is_unspecified or first.is_loopback or first.is_multicast or "%" in text:
        raise GpulabError(f"--controller {text!r} is not one machine's address or network", fix)
    return str(first if network.num_addresses == 1 else network)


def authorize(key: "PublicKey") -> str:
    """A command line that cmd and PowerShell both pass on unchanged."""
    lines = render("hosts/authorize.ps1", key=key).decode().splitlines()
    # cmd takes 8,191 characters.
    script = "\n".join(line.strip() for line in lines if not line.lstrip().startswith("#"))
    encoded = base64.b64encode(script.encode("utf-16-le")).decode()
    return f"powershell.exe -NoProfile -NonInteractive -EncodedCommand {encoded}"
