import hashlib
import json
import os
import shutil
from pathlib import Path

import pytest
import yaml

from support import COLLECTION, REPOSITORY, SHA, snapshot, tool, write_lab


@pytest.fixture
def generated(gpulab, lab, registry):
    write_lab(lab, research={})
    gpulab.ok("generate", lab)
    return lab


def test_init_then_generate(gpulab, tmp_path, registry):
    lab = tmp_path / "new/lab"
    gpulab.ok("init", lab)
    assert "accept_licenses: [nvidia]" in gpulab.refuses("generate", lab)
    assert "exists already" in gpulab.refuses("init", lab, "--accept-licenses")
    (lab / "lab.yml").unlink()
    gpulab.ok("init", lab, "--accept-licenses")
    gpulab.ok("generate", lab)
    assert os.readlink(lab / "lab") == "inventories/lab"
    assert tool("ansible-playbook", "site.yml", "-i", "lab", cwd=lab).returncode == 0


def test_a_cpu_lab_needs_no_licence(gpulab, lab, registry):
    write_lab(lab, {"accept_licenses": []}, basics={"cuda": "none"})
    gpulab.ok("generate", lab)
    assert {path.name for path in (lab / "roles").iterdir()} == {"debian", "verify"}
    assert "driver" not in (lab / "roles/debian/tasks/install.yml").read_text()


def test_the_output_depends_on_lab_yml_and_the_locks_alone(gpulab, generated, tmp_path, registry):
    shutil.rmtree(registry)
    other = tmp_path / "other"
    shutil.copytree(generated / "locks", other / "locks")
    shutil.copy(generated / "lab.yml", other)
    gpulab.ok("generate", other)
    assert snapshot(other) == snapshot(generated)
    assert gpulab.ok("generate", other).out == "Everything is up to date.\n"


def test_check_reports_drift_and_writes_nothing(gpulab, generated):
    gpulab.ok("generate", generated, "--check")
    for settings, path in [
        ({"hosts": "room2"}, "playbooks/vars/lab.yml"),
        ({"packages": ["x"]}, "research.lock"),
    ]:
        write_lab(generated, research=settings)
        before = snapshot(generated)
        result = gpulab("generate", generated, "--check")
        assert (result.status, path in result.out) == (1, True)
        assert snapshot(generated) == before


@pytest.mark.parametrize(
    "path", ["site.yml", "roles/verify/tasks/main.yml", f"{COLLECTION}/roles/verify/tasks/main.yml"]
)
def test_a_hand_edited_file_needs_force(gpulab, generated, path):
    original = (generated / path).read_text()
    (generated / path).write_text(original + "# mine\n")
    write_lab(generated, research={"packages": ["pandas"]})
    before = snapshot(generated)
    assert path in gpulab.refuses("generate", generated)
    assert snapshot(generated) == before
    gpulab.ok("generate", generated, "--force")
    assert (generated / path).read_text() == original


def test_someone_elses_file_is_not_overwritten(gpulab, lab, registry):
    write_lab(lab, research={})
    (lab / "ansible.cfg").write_text("[defaults]\n")
    assert "ansible.cfg" in gpulab.refuses("generate", lab)


def test_a_crlf_checkout_is_no_edit(gpulab, generated):
    for path in (generated / "site.yml", generated / "locks/research.lock"):
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    gpulab.ok("generate", generated, "--check")


def test_the_inventory_is_never_touched(gpulab, generated):
    (generated / "lab/hosts.yml").rename(generated / "lab/mine.ini")
    gpulab.ok("generate", generated, "--force")
    assert os.listdir(generated / "inventories/lab") == ["mine.ini"]


def test_only_its_own_untouched_orphans_are_deleted(gpulab, generated):
    mine, edited = (
        generated / "roles/debian/notes.txt",
        generated / "roles/debian/tasks/main.yml",
    )
    mine.write_text("mine")
    edited.write_text("edited")
    write_lab(generated, basics={"target": "windows-native-tf210"})
    gpulab.ok("generate", generated, "--force")
    assert not (generated / "roles/debian/vars").exists()
    assert not (generated / "roles/debian/files/research").exists()
    assert (mine.read_text(), edited.read_text()) == ("mine", "edited")
    assert (generated / "locks/research.lock").exists()


@pytest.mark.parametrize(
    "name", ["lab.yml", "../outside", "roles/../../outside", "roles/link/outside"]
)
def test_the_manifest_cannot_have_other_files_deleted(gpulab, generated, name):
    (generated / "roles/link").symlink_to(generated.parent)
    shutil.copy(generated / "lab.yml", generated.parent / "outside")
    path = generated / ".gpulab-manifest.json"
    manifest = json.loads(path.read_text())
    manifest["files"][name] = hashlib.sha256((generated / "lab.yml").read_bytes()).hexdigest()
    path.write_text(json.dumps(manifest))
    gpulab.ok("generate", generated)
    assert (generated / name).exists()


@pytest.mark.parametrize("failing", [1, 2, 9, 20])
def test_a_write_that_fails_midway_leaves_the_folder_as_it_was(
    gpulab, generated, monkeypatch, failing
):
    write_lab(generated, basics={"target": "wsl2"})
    before, rename, calls = snapshot(generated), Path.rename, []

    def full_disk(source, target):
        calls.append(source)
        if len(calls) == failing:
            raise OSError(28, "No space left on device")
        return rename(source, target)

    monkeypatch.setattr(Path, "rename", full_disk)
    assert "No space left on device" in gpulab.refuses("generate", generated)
    assert snapshot(generated) == before


def test_a_file_behind_a_login_is_named_with_its_place(gpulab, lab, registry):
    write_lab(lab, old={"tensorflow": "2.1"})
    assert "save it as downloads/TensorRT-6.0.1.5.Ubuntu" in gpulab.ok("generate", lab).err


def test_a_full_lab_passes_the_production_profile(gpulab, lab, registry):
    hostile = {"artifacts": {"cudnn": {"file": "a 'b' {{ c }} $(d).tgz", "sha256": SHA}}}
    native = {"target": "windows-native-tf210"}
    write_lab(lab, old={"tensorflow": "2.1"}, no=hostile, intro=native, wsl={"target": "wsl2"})
    gpulab.ok("generate", lab)
    lint = tool("ansible-lint", "--offline", "--strict", "--profile=production", cwd=lab)
    assert lint.returncode == 0, lint.stdout


@pytest.mark.parametrize(
    "role",
    sorted(
        {*REPOSITORY.glob("roles/*"), *REPOSITORY.glob(f"{COLLECTION}/roles/*")}
        - {REPOSITORY / "roles/verify"}
    ),
    ids=lambda path: path.name,
)
def test_argument_specs_agree_with_defaults(role):
    options = yaml.safe_load((role / "meta/argument_specs.yml").read_text())["argument_specs"][
        "main"
    ]["options"]
    path = role / "defaults/main.yml"
    defaults = yaml.safe_load(path.read_text()) if path.exists() else {}
    assert {name: o["default"] for name, o in options.items() if not o.get("required")} == defaults


def test_the_wheel_generates_the_same_project(generated, tmp_path, monkeypatch):
    monkeypatch.delenv("UV_DEFAULT_INDEX")
    site, other = tmp_path / "site", tmp_path / "other"
    install = tool("uv", "pip", "install", "--no-deps", "--target", site, REPOSITORY, cwd=tmp_path)
    assert install.returncode == 0, install.stdout
    assert (site / "ansible_collections/gpulab/lab/galaxy.yml").exists()
    shutil.copytree(generated / "locks", other / "locks")
    shutil.copy(generated / "lab.yml", other)
    assert tool("python", "-m", "gpulab", "generate", other, cwd=site).returncode == 0
    assert snapshot(other) == snapshot(generated)
