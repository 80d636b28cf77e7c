"""Finds a card's model in what people and drivers call it."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

# Words that may stand inside a model's name without changing its chip.
FILLER = {"nvidia", "geforce", "quadro", "tesla", "sff"}
OTHER_VENDORS = {"amd", "radeon", "intel", "arc", "apple"}
# By its words, each model's name and capability: several where it was sold with several chips.
Models = dict[tuple[str, ...], list[tuple[str, str]]]


def words(text: str) -> tuple[str, ...]:
    text = re.sub("|".join(FILLER), " ", text[:200].lower())
    return tuple(re.findall(r"[a-z]+|\d+", text))


def models(cards: Mapping[str, Sequence[str]]) -> Models:
    """`cards` is the catalog's list of names by capability."""
    found: Models = {}
    for capability, names in cards.items():
        for name in names:
            found.setdefault(words(name), []).append((name, capability))
    return found


def find(text: str, known: Models) -> list[tuple[str, str]]:
    """The first and longest model that the text names."""
    said = words(text)
    spans = (said[start:end] for start in range(len(said)) for end in range(len(said), start, -1))
    return next((known[span] for span in spans if span in known), [])
