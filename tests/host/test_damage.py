"""Damage to a build that a look at its Python files alone would miss."""

import json
import os

import pytest

from ansible_collections.gpulab.lab.plugins.module_utils.linux import trees

SITE = "lib/python3.12/site-packages"
INSTALLED = [
    *("six.py", "__pycache__/six.cpython-312.pyc", "numpy/__init__.py", "numpy/version.py"),
    *("pandas/tests/util.py", "tzdata/zoneinfo/UTC", "tensorflow/include/op.h", "google/pb/x.py"),
]


def put(path, text="whole"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


@pytest.fixture
def build(tmp_path):
    for name in INSTALLED:
        put(tmp_path / SITE / name)
    trees.seal(tmp_path)
    later = (tmp_path / trees.MANIFEST).stat().st_mtime + 5
    os.utime(tmp_path / trees.MANIFEST, (later, later))
    return tmp_path


@pytest.mark.parametrize("name", INSTALLED)
def test_any_file_that_is_cut_short_is_found(build, name):
    put(build / SITE / name, "w")
    assert trees.fault(build) == f"{SITE}/{name} is changed"


@pytest.mark.parametrize(
    ("added", "shadow"),
    [
        (f"{SITE}/six/__init__.py", f"{SITE}/six"),
        (f"{SITE}/six.cpython-312-x86_64-linux-gnu.so", None),
        (f"{SITE}/numpy/version/__init__.py", f"{SITE}/numpy/version"),
        (f"{SITE}/google.py", None),
        (f"{SITE}/google/__init__.py", None),
        (f"{SITE}/sitecustomize.py", None),
        (f"{SITE}/zz.pth", None),
        ("lib/python3.12/pandas.py", None),
        ("lib/libcudnn.so.8", None),
    ],
)
def test_an_added_file_that_hides_an_installed_one_is_found(build, added, shadow):
    put(build / added)
    assert trees.condition(build, "", {"libcudnn.so.8"}) == trees.Condition(
        None, [f"/{shadow or added}"]
    )


def test_what_hides_nothing_is_left_alone(build):
    for name in ("notes.txt", "six.old.py", "six/data.csv", "mine.py", "__pycache__/mine.pyc"):
        put(build / SITE / name)
    put(build / SITE / "project.pth")
    put(build / SITE / "project-1.dist-info/RECORD", "project.pth,sha256=x,5\n")
    assert trees.condition(build) == trees.Condition()


def test_a_list_without_bytecode_is_still_whole(build):
    listed = json.loads((build / trees.MANIFEST).read_text())
    del listed["folders"][f"/{SITE}/__pycache__"]
    (build / trees.MANIFEST).write_text(json.dumps(listed | {"version": 2}))
    assert trees.condition(build) == trees.Condition()
