"""`molecule test` in a generated lab, as its administrator would type it."""

import pytest

from support import snapshot, tool, write_lab

pytestmark = pytest.mark.demo

SMALL = {"tensorflow": "1.13", "python": "3.6", "cuda": "none"}


def molecule(lab, tmp_path, *command):
    variables = {"MOLECULE_EPHEMERAL_DIRECTORY": str(tmp_path / "throw-away")}
    return tool("molecule", *command, cwd=lab, variables=variables)


def test_it_installs_and_verifies_the_lab_and_leaves_nothing(gpulab, lab, tmp_path):
    (lab / "week1.py").write_text(
        "import os\nassert 'BROKEN' not in os.listdir(" + repr(str(lab)) + ")\n"
    )
    write_lab(lab, course=SMALL | {"target": "wsl2", "smoke_test": "week1.py"})
    gpulab.ok("generate", lab)
    (lab / "BROKEN").touch()
    before = snapshot(lab).keys()
    failed = molecule(lab, tmp_path, "test", "--destroy=never")
    assert (failed.returncode != 0, "AssertionError" in failed.stdout) == (True, True), (
        failed.stdout
    )
    assert list(tmp_path.glob("throw-away/prefix/wsl2/envs/course"))

    (lab / "BROKEN").unlink()
    for step in ("verify", "destroy"):
        run = molecule(lab, tmp_path, step)
        assert run.returncode == 0, run.stdout
    assert not (tmp_path / "throw-away/prefix").exists()
    made = snapshot(lab).keys() - before
    assert [path for path in made if "__pycache__" not in path and ".ansible" not in path] == []
