"""From what people call a card to its compute capability."""

import re
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache

from ansible_collections.gpulab.lab.plugins.plugin_utils.fleet import card_names
from gpulab.catalog import Generation, catalog
from gpulab.errors import SettingError

BY_CAPABILITY = (
    "give its compute capability, such as 8.6 (`nvidia-smi --query-gpu=compute_cap --format=csv`)."
)


@dataclass(frozen=True)
class Card:
    name: str
    capability: str

    @property
    def generation(self) -> Generation:
        return catalog().gpus.generation(self.capability)

    def __str__(self) -> str:
        return f"{self.name} ({self.generation.name}, capability {self.capability})"


def find_card(text: str) -> Card:
    """Take "RTX 3060", "gtx1060", "NVIDIA GeForce MX150 2GB", "8.6" or "sm_86"."""
    if number := re.fullmatch(r"([1-9]\d?)\.(\d)|sm_?([1-9]\d?)(\d)", text.strip().lower()):
        return Card("the card", ".".join(filter(None, number.groups())))
    words, models = card_names.words(text), _models()
    if card_names.OTHER_VENDORS.intersection(words):
        raise SettingError("cards", f"{text!r} is not an NVIDIA card", "Use `cuda: none` for it.")
    cards = [Card(*card) for card in card_names.find(text, models)]
    if len(cards) == 1:
        return cards[0]
    if cards:
        chips = ", ".join(card.capability for card in cards)
        cause = f"the {cards[0].name} was sold with several chips (capability {chips})"
        raise SettingError("cards", cause, f"Instead, {BY_CAPABILITY}")
    names = {"".join(key): found[0][0] for key, found in models.items()}
    close = get_close_matches("".join(words), names, n=1)
    fix = f"Did you mean '{names[close[0]]}'? Otherwise" if close else "Instead,"
    raise SettingError("cards", f"unknown card {text[:80]!r}", f"{fix} {BY_CAPABILITY}")


@cache
def _models() -> card_names.Models:
    return card_names.models(catalog().gpus.cards)
