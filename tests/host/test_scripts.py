"""The launcher and the activate script, run by real shells."""

import shlex
import subprocess

import pytest

from ansible_collections.gpulab.lab.plugins.module_utils.linux.scripts import (
    LAUNCHER,
    write_scripts,
)

SYSTEM_PATH = "/usr/bin:/bin"


@pytest.fixture
def root(tmp_path):
    root = tmp_path / "a [b] `c` *"
    for name, cuda in {"old": root / "cuda/11", "new": root / "cuda/12", "cpu": None}.items():
        recipe = {"root": str(root), "name": name, "tensorflow": "2"}
        write_scripts(root / "builds" / name, recipe, [cuda / "lib64"] if cuda else [], cuda)
    return root


def environment_of(*command, **variables):
    output = subprocess.check_output(
        [*command, "env"], env={"PATH": SYSTEM_PATH, **variables}, text=True
    )
    return dict(line.split("=", 1) for line in output.splitlines())


def launcher(root, name):
    return root / "builds" / name / LAUNCHER


@pytest.mark.parametrize(
    ("before", "after"), [(None, ""), ("", ""), (":", ""), (":/mine::/more:", ":/mine:/more")]
)
def test_the_library_path_has_no_empty_element(root, before, after):
    variables = {} if before is None else {"LD_LIBRARY_PATH": before}
    found = environment_of(launcher(root, "new"), **variables)
    assert found["LD_LIBRARY_PATH"] == f"{root}/cuda/12/lib64{after}"
    assert found["PATH"] == f"{root}/builds/new/bin:{root}/cuda/12/bin:{SYSTEM_PATH}"


@pytest.mark.parametrize("name", ["new", "cpu", "old"])
@pytest.mark.parametrize("own", [{}, {"XLA_FLAGS": "--mine", "LD_LIBRARY_PATH": "/mine"}])
def test_one_environment_inside_another_is_as_if_alone(root, name, own):
    alone = environment_of(launcher(root, name), **own)
    assert environment_of(launcher(root, "old"), launcher(root, name), **own) == alone
    assert all(alone[key].endswith(value) for key, value in own.items())


def test_xla_is_told_where_cuda_is(root):
    flags = environment_of(launcher(root, "new"))["XLA_FLAGS"]
    assert shlex.split(flags) == [f"--xla_gpu_cuda_data_dir={root}/cuda/12"]


@pytest.mark.parametrize("shell", ["sh", "bash"])
def test_deactivate_undoes_activate(root, shell):
    def after(script):
        command = [shell, "-uc", f'{script}; "$2"', shell, root / "builds"]
        return environment_of(*command, LD_LIBRARY_PATH="/mine")

    both = '. "$1/old/bin/activate"; . "$1/new/bin/activate"'
    assert after(both)["LD_LIBRARY_PATH"] == f"{root}/cuda/12/lib64:/mine"
    assert after(f"{both}; deactivate") == after(":")


def test_frameworks_take_gpu_memory_as_they_need_it_unless_the_user_says_otherwise(root):
    names = ("TF_FORCE_GPU_ALLOW_GROWTH", "XLA_PYTHON_CLIENT_PREALLOCATE")
    found = environment_of(launcher(root, "new"))
    assert [found.get(name) for name in names] == ["true", "false"]
    own = dict(zip(names, ["false", "true"], strict=True))
    assert environment_of(launcher(root, "new"), **own).items() >= own.items()
