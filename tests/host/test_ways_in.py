"""A Python that an editor starts by itself, and what verify makes of each way in."""

import json
import os
import subprocess
import sys
import venv

import pytest
from standin_pc import climbed, login

from ansible_collections.gpulab.lab.plugins.module_utils.checker import ways_in
from ansible_collections.gpulab.lab.plugins.module_utils.checker.children import Outcome
from ansible_collections.gpulab.lab.plugins.module_utils.linux.scripts import (
    LAUNCHER,
    write_scripts,
)

SHOW = """
import ctypes, json, os, sys
print(json.dumps([ctypes.CDLL("libanswer.so").answer(), sys.argv[1:], sys.stdin.read(), os.getpid()]))
"""


@pytest.fixture
def build(tmp_path):
    """Its one library lies where only the library path leads."""
    build, cuda = tmp_path / "Übung 1/builds/course", tmp_path / "Übung 1/cuda/11"
    venv.create(build, symlinks=True)
    (cuda / "lib64").mkdir(parents=True)
    compiler = ["gcc", "-shared", "-xc", "-", "-o", cuda / "lib64/libanswer.so"]
    subprocess.run(compiler, input=b"int answer(void) { return 42; }", check=True)
    recipe = {"root": str(build.parents[1]), "name": "course", "tensorflow": "2"}
    write_scripts(build, recipe, [cuda / "lib64"], cuda)
    return build


@pytest.mark.parametrize("variables", [{}, {"LC_ALL": "C", "LD_LIBRARY_PATH": "/another/cuda"}])
def test_the_bare_python_finds_the_libraries_and_keeps_its_arguments_input_and_id(build, variables):
    arguments = ["", "a b", "$(id)", "'"]
    command = [build / "bin/python", "-I", "-c", SHOW, *arguments]
    with subprocess.Popen(
        command, env=variables, stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as child:
        output, _ = child.communicate(b"typed")
    assert json.loads(output) == [42, arguments, "typed", child.pid]


@pytest.mark.parametrize("launcher", ['#!/bin/sh\nexec "$@"\n', None])
def test_python_still_starts_where_the_launcher_is_edited_or_gone(build, launcher):
    (build / LAUNCHER).write_text(launcher) if launcher else (build / LAUNCHER).unlink()
    command = [build / "bin/python", "-c", "print('started')"]
    assert subprocess.check_output(command, env={}, timeout=60) == b"started\n"


def test_a_login_is_asked_what_it_has(build, monkeypatch):
    monkeypatch.setattr(sys, "prefix", str(build))
    noisy = f"printf welcome; . '{build}/share/gpulab/environment.sh'; {ways_in.SHOW}"
    found = ways_in.after_login(60, noisy)
    assert (found["python"], found["is_this_one"]) == (f"{build}/bin/python", True)
    assert not ways_in.after_login(60, ways_in.SHOW)["is_gpulabs"]


@pytest.mark.parametrize(
    ("library", "words"),
    [({"error": "gone"}, "does not load"), ({"path": "/usr/lib/other"}, "loads /usr/lib/other")],
)
def test_a_bare_python_without_the_launchers_libraries_is_not_ready(library, words):
    report, _ = climbed({"interpreter": Outcome({"libraries": {"libcudart.so.12": library}})})
    (cause,) = report["causes"]
    assert (report["status"], cause["id"], words in cause["evidence"]) == (
        "broken",
        "interpreter",
        True,
    )


@pytest.mark.parametrize(
    ("found", "default", "status", "warned"),
    [
        (login(), True, "ready", []),
        (login(is_this_one=False), False, "ready", []),
        (login(is_this_one=False), True, "broken", []),
        (login(is_gpulabs=False), False, "broken", []),
        (Outcome({}, "no answer within 900 s"), False, "broken", []),
        (login(python="/opt/conda/bin/python"), True, "ready", ["login", "desktop"]),
    ],
)
def test_a_login_and_a_desktop_must_get_the_default_environment(
    monkeypatch, found, default, status, warned
):
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    monkeypatch.setattr(ways_in, "X_SERVER_SCRIPT", __file__)
    report, _ = climbed({"login": found}, default=default)
    assert (report["status"], [warning["id"] for warning in report["warnings"]]) == (status, warned)
    assert [cause["id"] for cause in report["causes"]] == (
        [] if status == "ready" else ["login", "desktop"]
    )
