import json
from dataclasses import asdict
from pathlib import PureWindowsPath as WinPath

import pytest
from hypothesis import given
from hypothesis import strategies as st
from windows_hosts import (
    BUILD_TOOLS,
    CUDA,
    MARKED,
    OWN,
    ROOT,
    RULES,
    claims,
    findings,
    listed,
    plan,
    wanted,
)

from ansible_collections.gpulab.lab.plugins.module_utils.linux import HostError
from ansible_collections.gpulab.lab.plugins.plugin_utils.windows import removal
from ansible_collections.gpulab.lab.plugins.plugin_utils.windows.host import Host
from ansible_collections.gpulab.lab.plugins.plugin_utils.wsl import removal as wsl

PYTHON = {"path": rf"{ROOT}\python\3.10", "version": "3.10.11", "exists": True, "setup": ""}


def host(texts=None, **changes):
    asked = wsl.with_questions(removal.questions())
    changes["texts"] = MARKED | (texts or {})
    first = Host(findings(asked, **changes), RULES)
    further = {"entries": removal.further_questions(first)["entries"]}
    return Host(findings(asked | further, **changes), RULES)


def remove(name="", **changes):
    return asdict(removal.plan_removal(host(**changes), name))


def deleted(steps):
    """What the modules are told to delete in gpulab's folder. The listing must name all of it."""
    switches = [switch for switch in (steps["first"], steps["last"]) if switch]
    paths = {path for switch in switches for path in switch["delete"]}
    paths |= {tree["path"] for switch in switches for tree in switch["trees"]}
    assert steps["installers"] or paths <= set(steps["remove"])
    paths |= {rf"{ROOT}\.gpulab-prefix.json"} & set(steps["remove"])
    return {path.removeprefix(f"{ROOT}\\") for path in paths if path.startswith(ROOT)}


def stored(**values):
    return {name: {"value": value, "kind": "ExpandString"} for name, value in values.items()}


def after(switch, variables):
    changed = variables | {v["name"]: v["wanted"] for v in switch["variables"]}
    return {name: value for name, value in changed.items() if value}


def installed(before, environments=1):
    """What the probe finds once the plan for a PC with those variables has been applied."""
    steps = plan(*[{}] * environments, variables=before)
    files = steps["switch"]["files"] + [i["claim"] for i in steps["installers"] if i["claim"]]
    return {
        "variables": after(steps["switch"], before),
        "records": {WinPath(file["path"]).name: file["content"] for file in files},
        "list_names": [WinPath(b["tree"]["list"]).stem for b in steps["builds"] if b["name"]],
        "entries": {
            rf"{OWN}\bin": [f"gpulab-env{n}.cmd" for n in range(environments)],
            r"%ProgramFiles%\NVIDIA GPU Computing Toolkit\CUDA": ["v11.2", "v12.1"],
        },
        "products": {BUILD_TOOLS: {"path": r"C:\VS"}},
    }


ENTRIES = ["%A%", "", r"C:\b", rf"{CUDA}\v11.2\bin", rf"{CUDA}\v11.8\bin", f"{ROOT}-theirs"]


@given(
    st.lists(st.sampled_from(ENTRIES), max_size=6),
    st.sampled_from([{}, {"CUDA_PATH": rf"{CUDA}\v12.1", "JUPYTER_PATH": r"D:\j;"}]),
    st.sampled_from(["", "env0"]),
)
def test_the_variables_end_exactly_as_they_were(entries, others, name):
    before = stored(Path=";".join(["%SystemRoot%", *entries]), **others)
    state = installed(before)
    assert state["variables"] != before
    assert after(remove(name, **state)["first"], state["variables"]) == before


def test_what_others_changed_since_stays():
    state = installed(stored(Path=r"%A%"))
    state["variables"] |= stored(
        Path=rf"C:\new;{state['variables']['Path']['value']}", CUDA_PATH=r"C:\theirs"
    )
    assert wanted(remove(**state)["first"]) == {
        "Path": r"C:\new;%A%",
        "JUPYTER_PATH": None,
        "CUDA_PATH_V11_2": None,
    }


def test_without_records_only_what_lies_in_our_folder_goes():
    steps = remove(**installed(stored(Path="%A%")) | {"records": {}})
    assert wanted(steps["first"]) == {
        "Path": rf"%A%;{CUDA}\v11.2\bin;{CUDA}\v11.2\extras\CUPTI\lib64",
        "JUPYTER_PATH": None,
    }
    assert steps["installers"] == []
    assert "no record" in steps["keep"][0]


def test_our_visual_studio_is_uninstalled_and_our_cuda_is_named():
    steps = remove(**installed({}))
    assert steps["installers"][0]["command"][1:4] == ["uninstall", "--installPath", r"C:\VS"]
    assert ["gpulab installed it," in line for line in steps["keep"][:2]] == [True, False]
    assert steps["first"]["watch"]["files"] == [rf"{ROOT}\*", r"C:\VS\*"]


def test_one_environment_goes_and_the_other_stays_within_reach():
    state = installed(stored(Path="%A%"), environments=2)
    other = remove("env1", **state)["first"]
    assert other["delete"] == [rf"{ROOT}\bin\gpulab-env1.cmd"]
    assert [WinPath(tree["list"]).stem for tree in other["trees"]] == state["list_names"][1:]
    assert wanted(other) == {}
    assert wanted(remove("env0", **state)["first"]) == {
        "Path": rf"%A%;{ROOT}\bin",
        "CUDA_PATH": None,
    }


@pytest.mark.parametrize("name", ["env", "env.", "*", r"..\bin\gpulab-env0", "x\\..\\gpulab-env0"])
def test_another_name_removes_nothing(name):
    steps = remove(name, **installed({}))
    assert (steps["remove"], steps["first"], steps["last"]) == ([], None, None)


@pytest.mark.parametrize(
    ("setups", "python", "program"),
    [
        (["python-3.10.exe"], PYTHON, rf"{ROOT}\setups\python-3.10.exe"),
        ([], PYTHON | {"setup": r"C:\cache\python.exe"}, r"C:\cache\python.exe"),
        ([], PYTHON | {"path": r"C:\Program Files\Python310", "setup": r"C:\theirs.exe"}, None),
    ],
)
def test_only_our_own_python_is_uninstalled(setups, python, program):
    steps = remove(
        list_names=["python-3.10"], entries={rf"{OWN}\setups": setups}, pythons={"3.10": python}
    )
    commands = [installer["command"] for installer in steps["installers"]]
    assert commands == ([[program, "/uninstall", "/quiet"]] if program else [])
    assert deleted(steps) >= {r"python\3.10", ".gpulab-prefix.json"}
    # What somebody added to it is moved before the uninstaller runs.
    assert len(steps["first"]["move_added"]) == len(commands)


def test_a_python_without_its_installer_and_a_strangers_file_stay_with_the_marker():
    steps = remove(
        root_entries=["notes.txt", "python"],
        list_names=["python-3.10", "python-3.6"],
        entries={rf"{OWN}\python": ["3.10", "3.6"]},
        pythons={"3.10": PYTHON, "3.6": None},
    )
    assert deleted(steps) == {r"python\3.6"}
    assert [any(word in line for line in steps["keep"]) for word in ("3.10.11", "notes")] == [1, 1]


def on_disk(paths):
    """The probe's findings for these paths in gpulab's folder."""
    entries = {}
    for path in map(WinPath, paths):
        for part in (path, *path.parents[:-1]):
            entries.setdefault(str(WinPath(OWN, part.parent)), set()).add(part.name)
    return {
        "root_entries": sorted(entries.pop(OWN)),
        "entries": entries,
        "list_names": [WinPath(path).stem for path in paths if path.endswith(".files")],
    }


# As the first release left a PC with both targets, with its installers kept.
TREES = {
    "build-dl-d1b6f6a0-1": r"builds\dl-d1b6f6a0-1",
    "cudnn-8.1.0.77-0123abcd": r"cudnn\8.1.0.77-0123abcd",
    "python-3.10": r"python\3.10",
    "tools-0370f9ea": "tools-0370f9ea",
    "doctor": "doctor",
    "wsl-image": r"wsl\image",
}
FILES = [
    *(r"bin\gpulab.cmd", r"bin\gpulab-dl.cmd", r"share\jupyter\kernels\gpulab-dl\kernel.json"),
    *(r"cache\archive-v0", r"cache\CACHEDIR.TAG", r"cache\.lock", r"setups\python-3.10.exe"),
    *(r"state\variables.json", r"state\ran-vc-redist-0123abcd.json", r"wsl\start.ps1"),
    r"downloads\cuda-0123456789abcdef.exe",
]
OURS = [*TREES.values(), *(rf"state\{key}.files" for key in TREES), *FILES]
THEIRS = [
    *(r"bin\gpulab-tools.cmd", r"builds\thesis", r"builds\dl-0123abcd-7", r"cache\thesis-v2"),
    *(r"cudnn\mine", r"downloads\data.zip", r"downloads\cudnn-0123456789abcdef.zip", "network"),
    *(r"python\week1", r"python\3.9", "scratch", r"setups\python-3.9.exe", r"share\data"),
    *(r"share\jupyter\kernels\gpulab-mine", r"share\jupyter\kernels\gpulab-dl\logo.png"),
    *(r"state\notes.json", r"state\thesis.files", "tools-12345678", "trash", r"wsl\backup.tar"),
]
CHECKSUMS = {
    rf"{ROOT}\downloads\cuda-0123456789abcdef.exe": "0123456789abcdef" * 4,
    rf"{ROOT}\downloads\cudnn-0123456789abcdef.zip": "f" * 64,
}


def test_all_that_the_first_release_installed_is_recognised():
    steps = remove(**on_disk(OURS), checksums=CHECKSUMS)
    assert deleted(steps) == {*TREES.values(), *FILES, ".gpulab-prefix.json"}
    assert not [line for line in steps["keep"] if ROOT in line]


def test_other_peoples_files_in_our_folders_stay_and_are_named():
    steps = remove(**on_disk(OURS + THEIRS), checksums=CHECKSUMS)
    assert deleted(steps) == {*TREES.values(), *FILES}
    named = {line.partition(",")[0] for line in steps["keep"] if "no record of" in line}
    assert named == {rf"{ROOT}\{path}" for path in THEIRS}


def test_one_environment_goes_without_what_only_looks_like_it():
    lists = {"build-dl-d1b6f6a0-1": listed(added=["notes.txt"])}
    steps = remove("dl", **on_disk(OURS + THEIRS), lists=lists)
    assert deleted(steps) == {r"builds\dl-d1b6f6a0-1", *FILES[1:3]}
    assert steps["keep"][0].endswith(r"dl-d1b6f6a0-1.kept: notes.txt")
    assert remove("tools", **on_disk(OURS + THEIRS))["remove"] == []


def test_what_a_run_that_was_cut_off_has_claimed_goes():
    left = [".scratch", r"builds\dl-d1b6f6a0-2", r"downloads\cuda-0123456789abcdef.exe.partial"]
    steps = remove(**on_disk(left), records=claims(*(rf"{ROOT}\{path}" for path in left)))
    assert deleted(steps) == {*left, ".gpulab-prefix.json"}


def test_a_link_to_another_disk_stays_and_our_build_behind_it_goes():
    steps = remove(**on_disk(OURS), checksums=CHECKSUMS, links=[rf"{ROOT}\builds"])
    assert deleted(steps) == {*TREES.values(), *FILES}


def test_only_start_menu_entries_that_gpulab_made_go():
    menu = r"C:\ProgramData\Microsoft\Windows\Start Menu\Programs\gpulab"
    texts = {
        "dl": rf"L@{ROOT}\bin\gpulab-dl.cmd",
        "linux": rf'L@-File "{ROOT}\wsl\start.ps1" linux',
        "week 1": rf"L@{ROOT}\bin\gpulab-dl.cmd",
    }
    shortcuts = {rf"{menu}\JupyterLab ({name}).lnk": text for name, text in texts.items()}
    assert remove(shortcuts=shortcuts)["first"]["delete"] == list(shortcuts)[:2]
    assert remove("linux", shortcuts=shortcuts)["in_wsl"]


def test_a_folder_that_is_not_ours_is_left():
    steps = remove(texts=dict.fromkeys(MARKED), root_entries=["bin"])
    assert (steps["remove"], steps["first"], steps["last"]) == ([], None, None)


def in_wsl(account, name="", distribution=False, **probe):
    settings = json.dumps({"version": 1, "account": account})
    pc = host({rf"{OWN}\wsl\settings.json": settings}, has=lambda path: True)
    found = {"user": "lab", "present": True, "error": None} | probe
    probes = [(owner, found) for owner in wsl.owners(pc, distribution)]
    steps = wsl.plan_removal(pc, probes, name, distribution)
    gone = [step["owner"]["distribution"] for step in steps["unregister"]]
    return gone, steps["inside"] and steps["inside"]["distribution"], bool(steps["export"])


@pytest.mark.parametrize(
    ("account", "name", "distribution", "expected"),
    [
        ("lab", "", False, ([], "gpulab", False)),
        ("lab", "", True, (["gpulab"], None, False)),
        ("lab", "dl", True, ([], "gpulab", False)),
        (None, "", False, (["gpulab-build"], None, False)),
        (None, "", True, (["gpulab-build", "gpulab"], None, False)),
        (None, "dl", False, ([], "gpulab-build", True)),
    ],
)
def test_only_the_builder_is_unregistered_unasked(account, name, distribution, expected):
    assert in_wsl(account, name, distribution) == expected


def test_a_distribution_that_cannot_be_reached_stops_the_removal():
    with pytest.raises(HostError, match="gpulab_wsl_password"):
        in_wsl("another")
    with pytest.raises(HostError, match="WSL_E_X"):
        in_wsl("lab", present=False, error="WSL_E_X")
