"""Hosts have Windows PowerShell 5.1, and the test hosts run 7. Its parser finds the difference."""

from pathlib import PureWindowsPath

from ansible_collections.gpulab.lab.plugins.plugin_utils.windows import scripts
from support import PLUGINS

pytest_plugins = ["pwsh"]

SOURCES = sorted(PLUGINS.glob("**/*.ps*1"))
LATER = [
    "$a ? 1 : 2",
    "$a ?? 1",
    "$a ??= 1",
    "${a}?.b",
    "a && b",
    "a || b",
    "a &",
    "a -AsHashtable",
    "$IsWindows",
    "if (",
]


def test_all_powershell_is_5_1_and_ascii(findings, tmp_path):
    folder = PureWindowsPath(r"C:\Program Files\gpulab")
    activate = tmp_path / "activate.ps1"
    activate.write_text(scripts.build_files(folder, [folder], folder)[r"Scripts\activate.ps1"])
    assert len(SOURCES) > 1
    assert findings([*SOURCES, activate]) == ""
    assert all(path.read_bytes().isascii() for path in SOURCES)


def test_the_check_finds_later_syntax(findings, tmp_path):
    files = [tmp_path / f"{index}.ps1" for index in range(len(LATER))]
    for path, text in zip(files, LATER, strict=True):
        path.write_text(text)
    found = findings(files)
    assert [path.read_text() for path in files if f"{path}:1:" not in found] == []
