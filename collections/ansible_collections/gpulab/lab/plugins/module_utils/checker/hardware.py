"""NVIDIA's cards on a Linux host's PCI bus."""

import os
from pathlib import Path
from typing import Any, Dict, List, Mapping, NamedTuple, Optional

from . import numbers
from .wording import release_title

NVIDIA = "0x10de"
DISPLAY_CLASS = "0x03"
# Where WSL shows the libraries of Windows' driver.
WSL_DRIVER = "/usr/lib/wsl/lib"


class Card(NamedTuple):
    capability: str
    bound_to: Optional[str] = None


def read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError:
        return b""


def read_cards(root: Path, device_ids: Dict[str, str]) -> List[Card]:
    cards = []
    for device in sorted(root.glob("sys/bus/pci/devices/*")):
        vendor, kind, model = (
            read(device / n).decode().strip() for n in ("vendor", "class", "device")
        )
        link = device / "driver"
        bound_to = os.path.basename(os.readlink(link)) if link.is_symlink() else None
        # A card under vfio-pci is kept for a virtual machine.
        if vendor == NVIDIA and kind.startswith(DISPLAY_CLASS) and bound_to != "vfio-pci":
            cards.append(Card(capability_of(model[2:], device_ids), bound_to))
    return cards


def capability_of(device_id: str, device_ids: Dict[str, str]) -> str:
    return device_ids[max(start for start in device_ids if start <= device_id.lower())]


def serves(env: Mapping[str, Any], capability: str) -> bool:
    limits, own = env["capability"], numbers(capability)
    return numbers(limits["min"]) <= own and not (
        limits["below"] and own >= numbers(limits["below"])
    )


def wrong_card(env: Mapping[str, Any], capabilities: List[str]) -> str:
    capability = max(capabilities, key=numbers)
    age = "old" if numbers(capability) < numbers(env["capability"]["min"]) else "new"
    return (
        f"This PC's card (capability {capability}) is too {age} for {release_title(env)} "
        f"of {env['name']}. To find a release that fits: gpulab resolve --target {env['target']} "
        f"--tensorflow {env['tensorflow']} --gpu {capability}"
    )


def at_least(version: str, oldest: str) -> bool:
    """Only as many parts count as `version` has, so a whole branch can be compared too."""
    return numbers(version) >= numbers(oldest)[: len(numbers(version))]
