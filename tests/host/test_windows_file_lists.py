"""The two parts of a Windows host's probe that also run on Linux: file lists, and bytecode."""

import json
import os
import py_compile
import subprocess
import sys
from pathlib import Path

import pytest

from ansible_collections.gpulab.lab.plugins.plugin_utils.windows import bytecode
from support import PLUGINS

pytest_plugins = ["pwsh"]

SCRIPT = """
$source, $folder, $list = $args
Add-Type -Path $source
$tree, $scripts = [Ansible.GpulabFiles.Tree], @('bin/run.cmd')
if (Test-Path $list) { $tree::Compare($folder, [IO.File]::ReadAllLines($list), $scripts) | ConvertTo-Json }
else { [IO.File]::WriteAllLines($list, $tree::Describe($folder, $scripts)) }
"""


def put(folder, *names, text="text"):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def test_a_folder_is_compared_with_its_list_and_no_link_is_followed(pwsh, tmp_path):
    tree, theirs = tmp_path / "tree", tmp_path / "theirs"
    put(tmp_path, "script.ps1", text=SCRIPT)
    source = PLUGINS / "module_utils/GpulabFiles.cs"
    command = ("-File", tmp_path / "script.ps1", source, tree, tmp_path / "list")
    put(tree, "lib/a b.py", "lib/gone.py", "lib/tests/t.py", "bin/run.cmd")
    put(tree, "lib/__pycache__/cut.pyc", "lib/__pycache__/gone.pyc", "lib/__pycache__/same.pyc")
    pwsh(*command)

    put(tree, "lib/tests/t.py", "bin/run.cmd", "lib/__pycache__/cut.pyc", text="")
    put(tree, "lib/json.py", "lib/json.pyc", "lib/new/deep/x.py", "lib/tests/__pycache__/t.pyc")
    put(tree, "lib/__pycache__/notes.txt", "lib/lib2to3/Grammar3.10.11.final.0.pickle")
    (tree / "lib/gone.py").unlink()
    (tree / "lib/__pycache__/gone.pyc").unlink()
    put(theirs, "__pycache__/thesis.pyc", "thesis.tex")
    (tree / "lib/data").symlink_to(theirs)
    assert json.loads(pwsh(*command)) == {
        "Missing": ["lib/gone.py"],
        "Changed": ["lib/tests/t.py"],
        "Added": [
            "lib/__pycache__/notes.txt",
            "lib/data",
            "lib/json.py",
            "lib/json.pyc",
            "lib/new",
        ],
        "NewBytecode": ["lib/tests/__pycache__/t.pyc"],
        "ChangedBytecode": ["lib/__pycache__/cut.pyc"],
    }


@pytest.mark.parametrize(
    ("change", "damaged"),
    [
        (lambda data: data, False),
        (lambda data: data[:5], False),  # Python ignores it
        (lambda data: data[: len(data) // 2], True),
        (lambda data: data[:16] + bytes(len(data) - 16), True),
        (lambda data: data.replace(b"right", b"wrong"), True),
    ],
)
def test_damaged_bytecode_is_told_from_what_python_writes(tmp_path, change, damaged):
    put(tmp_path, "Übung/whole.py", "Übung/module.py", text="ANSWER = 'right'\n")
    files = [py_compile.compile(tmp_path / f"Übung/{name}.py") for name in ("whole", "module")]
    Path(files[1]).write_bytes(change(Path(files[1]).read_bytes()))
    (tmp_path / "names").write_text("\n".join(map(os.fspath, files)), encoding="utf-8")
    command = [sys.executable, "-I", "-S", "-B", bytecode.__file__, tmp_path / "names", "2"]
    assert subprocess.check_output(command, text=True).split() == (["1"] if damaged else [])
