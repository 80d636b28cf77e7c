"""How Windows' modules start programs and rename files. These parts run on Linux too."""

import json
import os
import re
import signal

import pytest

from support import PLUGINS

pytest_plugins = ["pwsh"]

MODULES = PLUGINS / "module_utils"


@pytest.fixture
def powershell(pwsh, tmp_path):
    def run(script):
        names = (MODULES / f"Gpulab{name}.psm1" for name in ("Process", ""))
        imports = "".join(f"Import-Module '{name}'\n" for name in names)
        (tmp_path / "test.ps1").write_text(f"$ErrorActionPreference = 'Stop'\n{imports}{script}")
        return json.loads(pwsh("-File", tmp_path / "test.ps1"))

    return run


def limited(shell_line, more=""):
    return f"""Invoke-Limited /bin/sh '-c "{shell_line}"' / 600 @{{}} {more} | ConvertTo-Json"""


def test_a_long_input_arrives_whole(powershell):
    run = powershell(limited("wc -c", "([byte[]]::new(500000))"))
    assert (run["status"], run["output"]) == (0, "500000\n")


def test_a_program_that_ends_without_reading_its_input_gives_its_error(powershell):
    run = powershell(limited("echo no machine; exit 7", "([byte[]]::new(500000))"))
    assert (run["status"], run["output"]) == (7, "no machine\n")


def test_a_child_that_is_left_behind_does_not_hold_the_run_or_lose_the_output(powershell):
    run = powershell(limited("sleep 600 & echo $!"))
    os.kill(int(run["output"]), signal.SIGKILL)
    assert run["status"] == 0


def test_a_rename_that_is_refused_at_first_is_tried_again(powershell, tmp_path):
    (tmp_path / "new").mkdir()
    script = f"""
    $tries = @{{ count = 0 }}
    Invoke-Rename {{
        if (++$tries.count -eq 3) {{ $null = New-Item '{tmp_path}/place' -ItemType Directory }}
        [IO.Directory]::Move('{tmp_path}/new', '{tmp_path}/place/new')
    }}
    $tries.count
    """
    assert (powershell(script), (tmp_path / "place/new").is_dir()) == (3, True)


def test_nothing_renames_or_runs_a_program_in_another_way():
    unlimited = re.compile(
        r"Run-Command|ProcessUtil|^(?!.*Invoke-Rename).*(\]::Move|Native\]::Replace)\(", re.M
    )
    files = [*PLUGINS.glob("**/*.ps*1")]
    assert files
    assert [file.name for file in files if unlimited.search(file.read_text())] == []


@pytest.mark.parametrize("name", ["build", "check", "switch"])
def test_modules_that_are_sent_whole_programs_stay_out_of_the_event_log(name):
    """Ansible writes no event log under PowerShell 7, so this can only be read."""
    source = (PLUGINS / f"modules/gpulab_win_{name}.ps1").read_text()
    assert re.search(r"^        no_log = \$true$", source, re.M)
