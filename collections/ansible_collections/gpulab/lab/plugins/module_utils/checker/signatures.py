"""Reads the signatures-*.ini files, and compiles their phrases."""

import configparser
import fnmatch
import glob
import itertools
import os
import re
from functools import lru_cache
from typing import Dict, FrozenSet, Iterable, Iterator, List, Match, NamedTuple, Optional, Pattern

GAP = rb"[^a-z0-9]{1,60}"
ANYTHING = rb"(?:[^a-z]\s{0,24}[^\n]{0,300}?)?[^a-z]\s{0,24}"
OPEN_WORD = re.compile(rb"[a-z0-9]+\.\.\.")
LINE_START = rb"\n[ \t]{0,24}"
LINE_END = rb"[ .]{0,9}(?=\n|\Z)"
LETTERS_ONLY = bytes(byte if ord("a") <= byte <= ord("z") else ord(" ") for byte in range(256))


class Sign(NamedTuple):
    """`phrase` can only match in a text that has all of `words`, which is quicker to ask."""

    phrase: str
    words: FrozenSet[bytes]

    def matches(self, text: bytes) -> Iterator[Match[bytes]]:
        """In a text in small letters. A match never starts in the middle of a word."""
        for match in _pattern(self.phrase).finditer(text):
            before = text[match.start() - 1 : match.start()]
            if not (before.isalpha() and match.group()[:1].isalpha()):
                yield match


class Signature(NamedTuple):
    kind: str
    topic: str
    source: str
    # A healthy run on the CPU prints it too.
    on_the_cpu_too: bool
    signs: List[Sign]
    # `says` and `fix`, and their forms for one framework, such as `fix.torch`.
    texts: Dict[str, str]
    candidates: List[str]
    explained_by: List[str]
    unless: List[str]
    frameworks: List[str]
    words: List[str]

    def text(self, key: str, framework: Optional[str] = None) -> str:
        return self.texts.get(f"{key}.{framework}") or self.texts.get(key, "")

    def is_explained_by(self, names: Iterable[str]) -> bool:
        patterns = self.candidates + self.explained_by
        return any(fnmatch.fnmatchcase(name, pattern) for name in names for pattern in patterns)


@lru_cache(maxsize=1)
def signatures() -> Dict[str, Signature]:
    found = {}
    folder = glob.escape(os.path.dirname(__file__))
    for path in sorted(glob.glob(os.path.join(folder, "signatures-*.ini"))):
        topic = os.path.basename(path)[len("signatures-") : -len(".ini")]
        parser = configparser.ConfigParser(interpolation=None)
        parser.read(path, encoding="utf-8")
        for title in parser.sections():
            kind, name = title.split()
            found[name] = _signature(kind, topic, parser[title])
    return found


def _signature(kind: str, topic: str, entry: configparser.SectionProxy) -> Signature:
    lines = entry.get("signs", "").strip().splitlines()
    phrases = [phrase for line in lines for phrase in expand(line)]
    texts = [key for key in entry if key.partition(".")[0] in ("says", "fix")]
    lists = ("candidates", "explained_by", "unless", "frameworks", "words")
    return Signature(
        kind,
        topic,
        entry.get("source", ""),
        entry.getboolean("on_the_cpu_too", False),
        [Sign(phrase, words_of(OPEN_WORD.sub(b"", phrase.encode()))) for phrase in phrases],
        {key: " ".join(entry[key].split()) for key in texts},
        *(entry.get(key, "").split() for key in lists),
    )


def words_of(text: bytes) -> FrozenSet[bytes]:
    return frozenset(text.translate(LETTERS_ONLY).split())


def expand(line: str) -> List[str]:
    """`a {b|c}` is `a b` and `a c`."""
    parts = re.split(r"\{(.*?)\}", line)
    choices = [part.split("|") if index % 2 else [part] for index, part in enumerate(parts)]
    return ["".join(chosen) for chosen in itertools.product(*choices)]


@lru_cache(maxsize=None)
def _pattern(phrase: str) -> Pattern[bytes]:
    text = phrase.encode()
    if text.startswith(b'"'):
        pattern = re.escape(text[1:-1])
    else:
        parts = text.strip(b"^$").split(b"*")
        pattern = ANYTHING.join(GAP.join(part.split()) for part in parts)
        pattern = pattern.replace(b"...", rb"[a-z0-9_]{0,200}")
        if text.startswith(b"^"):
            pattern = LINE_START + pattern
        if text.endswith(b"$"):
            pattern += LINE_END
    last = text.rstrip(b'"')[-1:]
    if last.isdigit():
        pattern += rb"(?![0-9])"
    elif last.isalpha():
        pattern += rb"(?![a-z])"
    return re.compile(pattern)
