"""No wait on a Linux host is without a limit and a message."""

import os
import signal
from pathlib import Path

import pytest
import yaml

from ansible_collections.gpulab.lab.plugins.module_utils.linux import HostError, trees
from ansible_collections.gpulab.lab.plugins.module_utils.linux.run import run
from rig.processes import wait_for
from support import PLUGINS, REPOSITORY

WAITING_MODULES = {"ansible.builtin.apt", "ansible.builtin.command"}


def is_running(pid):
    status = Path(f"/proc/{pid}/status")
    return status.exists() and "zombie" not in status.read_text()


def test_a_program_that_hangs_is_stopped_with_its_children_and_its_last_words():
    with pytest.raises(HostError, match="It fails: it did not end within 3 seconds") as raised:
        run(["sh", "-c", "sleep 600 & echo $!; wait"], "It fails", seconds=3)
    wait_for(lambda: not is_running(str(raised.value).split()[-1]), "its child to end")


def test_a_child_that_is_left_behind_does_not_hold_the_run():
    child = int(run(["sh", "-c", "sleep 600 & echo $!"], "It fails"))
    assert is_running(child)
    os.kill(child, signal.SIGKILL)


def test_a_long_input_arrives_whole_or_is_not_waited_for():
    assert run(["wc", "-c"], "It fails", feed="x" * 3_000_000).strip() == "3000000"
    with pytest.raises(HostError, match="exit status 1"):
        run(["false"], "It fails", feed="x" * 3_000_000)


def test_a_lock_that_is_never_freed_is_busy(tmp_path):
    with (
        trees.exclusive(tmp_path),
        pytest.raises(HostError, match="has held") as raised,
        trees.locked(tmp_path / ".lock", seconds=0.5),
    ):
        pass
    assert raised.value.status == "busy"


def tasks_of(tasks):
    for task in tasks:
        yield task
        for part in ("block", "rescue", "always"):
            yield from tasks_of(task.get(part, []))


def test_every_task_that_runs_apt_or_a_command_has_a_limit():
    files = [*REPOSITORY.glob("roles/*/tasks/*.yml"), *PLUGINS.parent.glob("roles/*/tasks/*.yml")]
    tasks = [task for file in files for task in tasks_of(yaml.safe_load(file.read_text()))]
    waiting = [task for task in tasks if WAITING_MODULES & task.keys()]
    assert waiting
    assert [task["name"] for task in waiting if "timeout" not in task] == []
