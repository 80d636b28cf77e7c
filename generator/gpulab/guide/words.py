"""One spelling for text however it was typed, and the few words that the reader knows."""

import re
import unicodedata
from functools import cache
from pathlib import Path
from typing import Literal

import yaml

from gpulab.labfile.yamlfile import Loader

ALIKE = {"≥": ">=", "≤": "<=", "〜": "~", "\N{MINUS SIGN}": "-", "│": "|", "、": ", ", "。": ". "}
ALIKE |= dict.fromkeys("®™©¶`", "") | {"\t": "\t", "\N{LATIN SMALL LETTER DOTLESS I}": "i"}


def fold(text: str) -> str:
    """Small letters without accents; plain digits, spaces, dashes and quotes."""
    return text.lower().replace("`", "") if text.isascii() else "".join(map(_fold, text))


@cache
def _fold(character: str) -> str:
    category, name = unicodedata.category(character), unicodedata.name(character, "")
    if character in ALIKE:
        return ALIKE[character]
    if category in ("Cf", "No"):  # soft hyphens, marks of direction, footnote numbers
        return ""
    if category == "Nd":
        return str(unicodedata.digit(character))
    if category == "Pd":
        return "-"
    if "QUOTATION MARK" in name:
        return "'" if "SINGLE" in name else '"'
    parts = unicodedata.normalize("NFKD", character.casefold())
    # One character can stand for a whole phrase.
    return "".join(part for part in parts[:4] if not unicodedata.combining(part)).lower()


@cache
def known(kind: Literal["warning", "without", "removal", "or_later", "since"]) -> re.Pattern[str]:
    """Matches that kind of words.yml in folded text."""
    languages = yaml.load(Path(__file__).with_name("words.yml").read_bytes(), Loader)[kind]
    words = [fold(word) for words in languages.values() for word in words]
    anywhere = [re.escape(word.strip("*")) for word in words if word.startswith("*")]
    whole = [re.escape(w).replace(r"\*", r"\w{0,20}") for w in words if not w.startswith("*")]
    return re.compile("|".join([rf"\b(?:{'|'.join(whole)})(?![\w-])", *anywhere]))
