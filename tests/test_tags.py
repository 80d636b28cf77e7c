"""--tags and --skip-tags in generated playbooks, in cases that install nothing."""

import json

import pytest

from reported_lab import HERE, ReportedLab
from support import SHA

FILES = {name: {"url": f"http://127.0.0.1:9/{name}", "sha256": SHA} for name in ("cuda", "cudnn")}
WITH_CUDA = HERE | {"cuda": "runfile", "artifacts": FILES}


@pytest.fixture
def fleet(gpulab, lab, registry):
    fleet = ReportedLab(gpulab, lab)
    fleet.generate(course=WITH_CUDA)
    fleet.inventory(room1=["a"], canary=["a"])
    return fleet


def planned(fleet, *options, playbook="site.yml"):
    run = fleet.play(playbook, "--check", *options)
    assert run.returncode == 0, run.stdout
    lines = [line.strip() for line in run.stdout.splitlines()]
    return [line.split()[2] for line in lines if line.startswith("- install ")]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (["--tags", "cudnn,tensorrt"], ["cudnn", "tensorrt", "gpulab"]),
        # The environment needs CUDA, so it waits.
        (["--skip-tags", "cuda"], ["cudnn", "tensorrt", "Python", "gpulab"]),
        (["--tags", "verify"], []),
        (["--tags", "something_of_my_own"], []),
    ],
)
def test_the_plan_has_only_the_steps_that_the_tags_choose(fleet, options, expected):
    assert planned(fleet, *options) == expected


def test_a_tag_of_the_users_own_runs_every_step(fleet):
    (fleet.folder / "own.yml").write_text(
        json.dumps([{"import_playbook": "site.yml", "tags": "gpu"}])
    )
    steps = planned(fleet, "--tags", "gpu", playbook="own.yml")
    assert steps == ["cuda", "cudnn", "tensorrt", "Python", "course", "gpulab"]


def test_a_run_that_leaves_a_due_step_out_is_not_green_although_verify_passes(fleet):
    fleet.verify()
    assert fleet.statuses() == (0, {"a": "cpu-only"})
    run = fleet.play("site.yml", "--skip-tags", "cuda,cudnn,tensorrt,python")
    assert run.returncode == 0, run.stdout
    stored = fleet.stored("a")
    assert stored["environments"]["course"]["status"] == "cpu-only"
    assert "left out: install cuda 12.2.2; install cudnn" in stored["causes"][0]["evidence"]
    assert fleet.statuses() == (1, {"a": "unchecked"})
    assert not list(fleet.folder.glob("build/env/bin/gpulab-*"))


def test_a_rollout_takes_no_tags_that_would_let_the_first_pcs_pass_unchecked(fleet):
    for options in (["--skip-tags", "verify"], ["--tags", "cuda"]):
        run = fleet.play("playbooks/rollout.yml", *options)
        assert (run.returncode, "must pass every step" in run.stdout) == (2, True), run.stdout
    assert not (fleet.folder / "build").exists()


def test_list_tags_shows_the_steps_of_this_lab(fleet):
    assert (
        "TASK TAGS: [cuda, cudnn, python, tensorrt, "
        in fleet.play("site.yml", "--list-tags").stdout
    )
