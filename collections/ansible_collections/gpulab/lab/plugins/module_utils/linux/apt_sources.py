"""Adds archive components to a host's own mirrors, without editing its source files."""

from __future__ import annotations

import itertools
import re
from pathlib import Path

OWN_NAME = "gpulab"
HEADER = (
    "# Written by gpulab: the components that NVIDIA's driver is in, from this PC's own mirrors.\n"
)
ORIGINS = ("Debian", "Ubuntu")
INDEX_FORMAT = "$(ORIGIN)|$(REPO_URI)|$(RELEASE)|$(COMPONENT)|$(SOURCESENTRY)"


def missing_components(index: str, wanted: list[str]) -> dict[tuple[str, str], list[str]]:
    """By mirror and suite, from the output of `apt-get indextargets` in INDEX_FORMAT."""
    enabled: dict[tuple[str, str], set[str]] = {}
    for line in index.splitlines():
        origin, uri, suite, component, entry = line.split("|", 4)
        ours = Path(entry.rpartition(":")[0]).stem == OWN_NAME
        if origin in ORIGINS and not ours and not suite.endswith(("-backports", "-proposed")):
            enabled.setdefault((_plain(uri), suite), set()).add(component)
    return {key: [name for name in wanted if name not in found] for key, found in enabled.items()}


def own_files(apt: Path, missing: dict[tuple[str, str], list[str]]) -> dict[Path, str]:
    """Our two files' text; empty where none is needed.

    Each entry repeats the options of the host's own, since apt rejects two entries for one
    suite whose keys differ.
    """
    missing = dict(missing)
    folder = apt / "sources.list.d"
    lines, stanzas = [], []
    for path in [apt / "sources.list", *sorted(folder.glob("*.list"))]:
        for match in re.finditer(r"^[ \t]*deb\s+(\[.*?\]\s*)?(\S+)\s+(\S+)", _theirs(path), re.M):
            if components := missing.pop((_plain(match[2]), match[3]), None):
                lines.append(f"{match[0].strip()} {' '.join(components)}\n")
    for path in sorted(folder.glob("*.sources")):
        for stanza in re.split(r"\n\s*\n", _theirs(path)):
            fields = {
                k.lower(): v for k, v in re.findall(r"^([\w-]+):(.*(?:\n[ \t].*)*)", stanza, re.M)
            }
            if (
                fields.pop("enabled", "").strip() == "no"
                or "deb" not in fields.get("types", "").split()
            ):
                continue
            for uri, suite in itertools.product(fields["uris"].split(), fields["suites"].split()):
                if components := missing.pop((_plain(uri), suite), None):
                    own = {
                        "types": "deb",
                        "uris": uri,
                        "suites": suite,
                        "components": " ".join(components),
                    }
                    entry = {**fields, **{key: f" {value}" for key, value in own.items()}}
                    stanzas.append(
                        "".join(f"{key.title()}:{value}\n" for key, value in entry.items())
                    )
    texts = {"list": "".join(lines), "sources": "\n".join(stanzas)}
    return {folder / f"{OWN_NAME}.{kind}": text and HEADER + text for kind, text in texts.items()}


def _plain(uri: str) -> str:
    """apt shows file:///x as file:/x, adds a slash at the end, and hides a password."""
    return re.sub(r":/+([^/]*@)?", ":", uri, count=1).rstrip("/")


def _theirs(path: Path) -> str:
    if path.stem == OWN_NAME or not path.is_file():
        return ""
    return re.sub(r"^#.*\n?", "", path.read_text(errors="replace"), flags=re.M)
