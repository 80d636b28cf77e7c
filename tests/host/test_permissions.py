"""Root trusts nothing that a student can write."""

import os
from pathlib import Path

import pytest

from ansible_collections.gpulab.lab.plugins.module_utils.linux import HostError, vendor
from ansible_collections.gpulab.lab.plugins.module_utils.linux.permissions import check_closed
from prefixes import open_prefix

needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="gives files to other accounts")
STUDENT = 4321


@pytest.fixture
def disk():
    """It lies in /tmp, which is sticky and does no harm."""
    with open_prefix() as folder:
        (folder / "data/gpulab").mkdir(parents=True)
        yield folder


def test_a_closed_prefix_and_one_that_is_still_to_be_made_pass(disk):
    (disk / "data").chmod(0o1777)
    assert [check_closed(disk / "data" / name) for name in ("gpulab", "new/gpulab")] == [None, None]


@pytest.mark.parametrize(("folder", "mode"), [("data", 0o777), ("data/gpulab", 0o1777)])
def test_a_folder_that_everybody_can_write_is_refused(disk, folder, mode):
    (disk / folder).chmod(mode)
    with pytest.raises(HostError, match=f"{folder} can be written by everybody"):
        check_closed(disk / "data/gpulab")


def test_a_link_to_an_open_disk_is_followed(disk):
    (disk / "scratch/builds").mkdir(parents=True)
    (disk / "scratch").chmod(0o777)
    (disk / "data/gpulab/builds").symlink_to(disk / "scratch/builds")
    with pytest.raises(HostError, match="scratch can be written by everybody"):
        check_closed(disk / "data/gpulab")


@needs_root
@pytest.mark.parametrize(
    ("owner", "words"), [((STUDENT, 0), "belongs to"), ((0, STUDENT), "by the group")]
)
def test_a_students_folder_or_group_is_refused(disk, owner, words):
    (disk / "data").chmod(0o775)
    os.chown(disk / "data", *owner)
    with pytest.raises(HostError, match=words):
        check_closed(disk / "data/gpulab")


@needs_root
def test_the_administrators_own_folder_passes(disk, monkeypatch):
    os.chown(disk / "data", STUDENT, 0)
    monkeypatch.setenv("SUDO_UID", str(STUDENT))
    assert check_closed(disk / "data/gpulab") is None


@needs_root
def test_a_log_that_a_student_has_put_in_the_installers_place_is_not_shown(tmp_path, monkeypatch):
    monkeypatch.setattr(vendor, "INSTALLER_LOG", log := tmp_path / "log")
    Path(tmp_path, "run").write_text(f"echo planted >{log}; chown {STUDENT} {log}; exit 1")
    with pytest.raises(HostError, match="installer failed") as raised:
        vendor.install_toolkit(tmp_path / "run", tmp_path / "cuda/11", [], [], None)
    assert "planted" not in str(raised.value)
