"""GitHub's workflows cannot run here. This checks what can be checked without a runner."""

import shutil
import subprocess

import pytest
import yaml

from rig.packages import conda_package
from support import REPOSITORY

pytest_plugins = ["pwsh"]
WORKFLOWS = sorted(REPOSITORY.glob(".github/workflows/*.yml"))


@pytest.fixture(scope="module")
def actionlint(tmp_path_factory):
    prefix = conda_package("actionlint", "linux-64", tmp_path_factory.mktemp("lint") / "prefix")
    yield lambda *files: subprocess.run(
        [prefix / "bin/actionlint", *files], capture_output=True, text=True, check=False
    )
    shutil.rmtree(prefix)


def test_actionlint_accepts_the_workflows_and_refuses_a_wrong_one(actionlint, tmp_path):
    assert [file.name for file in WORKFLOWS] == ["ubuntu.yml", "windows.yml"]
    result = actionlint(*WORKFLOWS)
    assert (result.returncode, result.stdout) == (0, "")
    wrong = tmp_path / "wrong.yml"
    wrong.write_text(WORKFLOWS[1].read_text().replace("inputs.visual_studio", "inputs.studio"))
    assert '"studio" is not defined' in actionlint(wrong).stdout


def test_the_windows_steps_are_valid_in_their_shells(findings, tmp_path):
    (job,) = yaml.safe_load(WORKFLOWS[1].read_text())["jobs"].values()
    scripts = []
    for number, step in enumerate(step for step in job["steps"] if "run" in step):
        if step.get("shell") == "powershell":
            scripts.append(tmp_path / f"{number}.ps1")
            scripts[-1].write_text(step["run"])
        else:
            subprocess.run(["bash", "-n"], input=step["run"], text=True, check=True)
    assert (len(scripts), findings(scripts)) == (3, "")
