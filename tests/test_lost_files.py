"""Ctrl-C, a kill or a full disk on the controller never costs the user a file."""

import os
import resource
import signal
import subprocess
import sys
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from types import SimpleNamespace

import pytest

from gpulab.hosts import known_hosts
from gpulab.hosts.contact import Problem
from gpulab.hosts.keys import PublicKey
from gpulab.render import safe_write
from sample_fleet import write_fleet
from support import snapshot

OLD = {"locks/a.lock": b"old lock", "site.yml": b"old site", "gone.yml": b"old orphan"}
NEW = {"locks/a.lock": b"new lock", "site.yml": b"new site", "gone.yml": None, "new/b": b"b"}


def contents(folder):
    return {
        name: (folder / name).read_bytes() if (folder / name).exists() else None for name in NEW
    }


def commit_watched(folder, before_each_line):
    """Calls the function before each line of files.py that runs."""
    for name, content in OLD.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)

    def trace(frame, event, _):
        if frame.f_code.co_filename != safe_write.__file__:
            return None
        if event == "line":
            before_each_line()
        return trace

    sys.settrace(trace)
    try:
        safe_write.commit(folder, {Path(name): content for name, content in NEW.items()})
    finally:
        sys.settrace(None)


def test_a_kill_at_any_point_finds_each_file_old_or_new(tmp_path):
    seen = []
    commit_watched(tmp_path, lambda: seen.append(contents(tmp_path)))
    for name in NEW:
        assert {state[name] for state in seen} == {OLD.get(name), NEW[name]}


def test_ctrl_c_at_any_point_leaves_all_files_old_or_all_new(tmp_path):
    for moment in count():
        lines = count()

        def interrupt(lines=lines, moment=moment):
            if next(lines) == moment:
                raise KeyboardInterrupt

        try:
            commit_watched(tmp_path / str(moment), interrupt)
        except KeyboardInterrupt:
            assert contents(tmp_path / str(moment)) in (OLD | {"new/b": None}, NEW)
        else:
            break
    assert moment > len(NEW)


@contextmanager
def room_for(size):
    """As on a full disk, a write fails after this many bytes."""
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    handler = signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    # Python would leave the bytecode of a module that it imports meanwhile cut short.
    writes_none, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)
        sys.dont_write_bytecode = writes_none


@pytest.mark.parametrize("kind", ["csv", "html", "junit"])
@pytest.mark.parametrize("folder_takes_files", [True, False])
def test_a_report_on_a_full_disk_keeps_the_old_file(
    gpulab, tmp_path, monkeypatch, kind, folder_takes_files
):
    write_fleet(tmp_path, 3)
    (tmp_path / "out").write_text("last week's")
    before = snapshot(tmp_path)
    if not folder_takes_files:  # No mode refuses root.
        monkeypatch.setattr(os, "access", lambda path, mode: (path, mode) != (tmp_path, os.W_OK))
    with room_for(100):
        message = gpulab.refuses("report", tmp_path, f"--{kind}", tmp_path / "out")
    assert "out cannot be written" in message
    assert snapshot(tmp_path) == before
    gpulab.ok("report", tmp_path, f"--{kind}", tmp_path / "out")
    assert "pc03" in (tmp_path / "out").read_text()


def test_a_report_keeps_a_link_and_the_files_mode(gpulab, tmp_path):
    write_fleet(tmp_path, 3)
    (tmp_path / "real.csv").touch(mode=0o600)
    (tmp_path / "link.csv").symlink_to("real.csv")
    gpulab.ok("report", tmp_path, "--csv", tmp_path / "link.csv", "--html", os.devnull)
    assert "pc03" in (tmp_path / "real.csv").read_text()
    assert (tmp_path / "real.csv").stat().st_mode & 0o777 == 0o600


def test_a_report_to_dev_stdout_adds_to_the_shells_log(tmp_path):
    write_fleet(tmp_path, 3)
    (tmp_path / "log").write_text("yesterday\n")
    with (tmp_path / "log").open("a") as log:
        command = [sys.executable, "-m", "gpulab", "report", tmp_path, "--junit", "/dev/stdout"]
        subprocess.run(command, stdout=log, check=True)
    assert (tmp_path / "log").read_text().startswith("yesterday\n<?xml")


def test_known_hosts_stays_whole_on_a_full_disk(tmp_path):
    def key(letter):
        return PublicKey("ssh-ed25519", f"AAAAC3NzaC1lZDI1NTE5AAAAI{letter * 43}")

    def record(host, letter):
        settings = SimpleNamespace(alias=host, user_files=[file], global_files=[], hashed=False)
        known_hosts.record(settings, key(letter))

    file = tmp_path / "known_hosts"
    before = f"# mine\npc1 {key('A')}\npc2 {key('B')}\n"
    file.write_text(before)
    for host, room in {"pc3": len(before) + 10, "pc1": 50}.items():
        with room_for(room), pytest.raises(Problem):
            record(host, "C")
        assert file.read_text() == before
    record("pc1", "C")
    assert file.read_text() == f"# mine\npc2 {key('B')}\npc1 {key('C')}\n"
    assert (tmp_path / "known_hosts.old").read_text() == before
