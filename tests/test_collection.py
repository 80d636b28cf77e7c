"""gpulab.lab is an ordinary collection, by the standards of Ansible's own tools."""

import ast
import importlib
import json
import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from rig.packages import conda_package
from support import COLLECTION, PLUGINS, REPOSITORY, ansible_environment

SOURCE = REPOSITORY / COLLECTION
# ansible-test wants each of its virtual environments to start from a script on Ansible's own
# server, unless that is in its cache. This one installs the same pip from the package index.
GET_PIP = """\
import ensurepip, pathlib, runpy, sys

(wheel,) = pathlib.Path(ensurepip.__file__).parent.glob("_bundled/pip-*.whl")
sys.path.insert(0, str(wheel))
wanted = [word for word in sys.argv[1:] if word not in ("--no-setuptools", "--no-wheel")]
sys.argv[1:] = ["install", "--ignore-installed", *wanted]
runpy.run_module("pip", run_name="__main__")
"""


def run(name, *arguments, cwd, **variables):
    """Run one of Ansible's commands, which must succeed."""
    ended = subprocess.run(
        [Path(sys.executable).with_name(name), *arguments],
        cwd=cwd,
        env=ansible_environment() | variables,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    assert ended.returncode == 0, ended.stdout + ended.stderr
    return ended


def files_in(folder):
    found = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder) for path in found if "__pycache__" not in path.parts}


def names_in(*folders):
    found = (path for folder in folders for path in (PLUGINS / folder).iterdir())
    return {path.stem for path in found if path.suffix in (".py", ".ps1")}


def filter_names():
    """One file has several filters."""
    package = "ansible_collections.gpulab.lab.plugins.filter"
    modules = [importlib.import_module(f"{package}.{name}") for name in names_in("filter")]
    return {name for module in modules for name in module.FilterModule().filters()}


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """A folder of collections with only this one, from the file that ansible-galaxy builds."""
    folder = tmp_path_factory.mktemp("galaxy")
    variables = {"ANSIBLE_HOME": str(folder / "home"), "ANSIBLE_COLLECTIONS_PATH": str(folder)}
    run("ansible-galaxy", "collection", "build", SOURCE, cwd=folder, **variables)
    (archive,) = folder.glob("gpulab-lab-*.tar.gz")
    # Without --force, the checkout on Python's path would count as installed.
    install = ("collection", "install", archive, "--offline", "--no-deps", "--force")
    run("ansible-galaxy", *install, cwd=folder, **variables)
    return folder


def manuals(installed, kind, names):
    """What ansible-doc shows for each of the names. Only the installed copy is in its reach."""
    full_names = {f"gpulab.lab.{name}" for name in names}
    assert full_names
    ended = run(
        "ansible-doc",
        *("--json", "--type", kind, *full_names),
        cwd=installed,
        ANSIBLE_COLLECTIONS_PATH=str(installed),
        ANSIBLE_COLLECTIONS_SCAN_SYS_PATH="false",
    )
    found = json.loads(ended.stdout)
    assert found.keys() == full_names, ended.stderr
    return found


def test_the_built_collection_has_every_file_but_the_tests(installed):
    found = files_in(installed / "ansible_collections/gpulab/lab")
    wanted = {path for path in files_in(SOURCE) if path.parts[0] not in ("tests", "galaxy.yml")}
    assert found == wanted | {Path("MANIFEST.json"), Path("FILES.json")}


def test_each_module_and_action_has_a_manual_with_an_example(installed):
    for name, manual in manuals(installed, "module", names_in("modules", "action")).items():
        assert manual["doc"]["description"], name
        assert manual["examples"].strip(), name


def test_each_filter_has_a_manual_with_an_example(installed):
    for name, manual in manuals(installed, "filter", filter_names()).items():
        assert "_input" in manual["doc"]["options"], name
        assert name in manual["examples"]
        assert "_value" in manual["return"], name


@pytest.mark.parametrize("kind", ["callback", "vars", "connection"])
def test_each_other_plugin_has_a_manual(installed, kind):
    for name, manual in manuals(installed, kind, names_in(kind)).items():
        assert manual["doc"]["description"], name


def test_each_role_has_a_manual(installed):
    roles = [path.name for path in (SOURCE / "roles").iterdir()]
    for name, manual in manuals(installed, "role", roles).items():
        assert manual["entry_points"], name
        assert all(entry["short_description"] for entry in manual["entry_points"].values()), name


def test_it_has_no_symbolic_link():
    assert [path for path in SOURCE.rglob("*") if path.is_symlink()] == []


def test_it_never_imports_the_generator():
    for path in SOURCE.rglob("*.py"):
        imported = []
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                imported += [alias.name for alias in node.names]
            elif isinstance(node, ast.ImportFrom) and node.level == 0:
                imported.append(node.module)
        assert "gpulab" not in {name.partition(".")[0] for name in imported}, path


@pytest.fixture
def scratch(tmp_path):
    """Deleted even after a failure, since the tools in it are large."""
    yield tmp_path
    shutil.rmtree(tmp_path)


@pytest.mark.demo
def test_ansible_test_sanity_passes(scratch):
    """Without pslint, which needs PSScriptAnalyzer from the PowerShell Gallery."""
    collections = scratch / "ansible_collections"
    without_bytecode = shutil.ignore_patterns("__pycache__")
    shutil.copytree(SOURCE, collections / "gpulab/lab", ignore=without_bytecode)
    # gpulab_win_download uses a part of it.
    windows = Path(sysconfig.get_path("purelib"), "ansible_collections/ansible/windows")
    shutil.copytree(windows, collections / "ansible/windows", ignore=without_bytecode)

    # ansible-test passes on few variables, and PowerShell needs this one where ICU is missing.
    pwsh = conda_package("powershell 7.*", "linux-64", scratch / "powershell") / "bin/pwsh"
    tools = conda_package("shellcheck", "linux-64", scratch / "tools") / "bin"
    (tools / "pwsh").write_text(
        "#!/bin/sh\n"
        "export DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1 POWERSHELL_TELEMETRY_OPTOUT=1\n"
        f'exec "{pwsh}" "$@"\n'
    )
    (tools / "pwsh").chmod(0o755)

    cache = scratch / "home/.ansible/test/cache"
    cache.mkdir(parents=True)
    (cache / "get_pip_24_2.py").write_text(GET_PIP)

    python = f"{sys.version_info.major}.{sys.version_info.minor}"
    ended = run(
        "ansible-test",
        *("sanity", "--local", "--python", python, "--skip-test", "pslint", "--color", "no"),
        cwd=collections / "gpulab/lab",
        HOME=str(scratch / "home"),
        PATH=os.pathsep.join([str(tools), str(Path(sys.executable).parent), os.environ["PATH"]]),
    )
    # It skips a test whose program is missing, with only a warning.
    assert "Required program" not in ended.stdout + ended.stderr
