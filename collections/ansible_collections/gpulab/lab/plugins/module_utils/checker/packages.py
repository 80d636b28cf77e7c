"""Loads an installed distribution, by the module names that its own metadata gives."""

import importlib
import re
from email.parser import HeaderParser
from pathlib import Path
from typing import Dict, List, Optional, Set

from . import Fault
from .damage import metadata_folders, recorded_files, require_file
from .findings import RERUN

MODULE_FILE = re.compile(r"(\w+)(\.py|(\.[\w-]+)?\.(so|pyd))")
# Top-level names that a wheel carries by mistake, or that are not meant to be imported.
JUNK = re.compile(
    r"tests?|testing|docs?|examples?|samples?|demos?|benchmarks?|scripts?|tools|bin|build|setup|conftest"
)


def normalized(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def load(name: str, seen: Optional[Set[str]] = None) -> None:
    """Imports the distribution's modules. One that has none stands for those that it requires."""
    seen = {name, *(seen or ())}
    metadata = _metadata_folder(name)
    site = metadata.parent
    files = recorded_files(metadata)
    modules = import_names(name, files)
    for module, file in modules.items():
        require_file(site / file)
        importlib.import_module(module)
    if not modules:
        for required in _requirements(metadata):
            if required not in seen:
                load(required, seen)


def import_names(distribution: str, files: List[str]) -> Dict[str, str]:
    """What a student would import, each with a file that it needs. `files` are those of RECORD."""
    found: Dict[str, str] = {}
    listed = set(files)
    for file in sorted(files):
        *folders, last = file.split("/")
        match = MODULE_FILE.fullmatch(last)
        is_library = last.startswith("lib") and last.count(".") == 1 and last.endswith(".so")
        if not match or is_library or not all(part.isidentifier() for part in folders):
            continue
        # The outermost folder that is a package of this distribution. Those above are namespaces.
        for depth in range(1, len(folders) + 1):
            start = "/".join([*folders[:depth], "__init__.py"])
            if start in listed:
                found[".".join(folders[:depth])] = start
                break
        else:
            found.setdefault(".".join(folders) or match.group(1), file)
    namesakes = [module for module in found if normalized(module) == distribution]
    return {module: found[module] for module in namesakes or filter(_is_public, found)}


def _is_public(module: str) -> bool:
    return not any(part.startswith("_") or JUNK.fullmatch(part) for part in module.split("."))


def _metadata_folder(name: str) -> Path:
    for found in metadata_folders():
        if normalized(found.name.partition("-")[0]) == name:
            return found
    raise Fault(f"{name} is not installed", RERUN)


def _requirements(metadata: Path) -> List[str]:
    """Those that hold on every platform. TensorFlow has many names, and a check of its own."""
    headers = HeaderParser().parsestr((metadata / "METADATA").read_text(encoding="utf-8"))
    lines = [line for line in headers.get_all("Requires-Dist", []) if ";" not in line]
    names = [normalized(re.split(r"[^\w.-]", line)[0]) for line in lines]
    return [name for name in names if name != "tensorflow"]
