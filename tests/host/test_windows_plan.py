import json
from pathlib import PureWindowsPath as WinPath

import pytest
from windows_hosts import (
    BUILD_TOOLS,
    CUDA,
    MARKED,
    ROOT,
    card,
    plan,
    provisioned,
    security,
    studio,
    wanted,
    written,
)

from ansible_collections.gpulab.lab.plugins.module_utils.linux import HostError
from ansible_collections.gpulab.lab.plugins.plugin_utils.windows import search_path
from ansible_collections.gpulab.lab.plugins.plugin_utils.windows.machine import driver_version
from support import SHA


def command(steps, title):
    """The arguments of the installer whose title holds that, or None."""
    return next((i["command"][1:] for i in steps["installers"] if title in i["title"]), None)


@pytest.mark.parametrize(
    ("pc", "expected"),
    [
        (card("2503", "31.0.15.3699"), []),
        (card("2503"), ["install driver 610.88"]),
        (card("1D10"), ["install driver 581.80"]),
        (card("1C03", "26.21.14.4122"), ["install driver 581.80"]),
        ({"cards": [], "adapters": []}, []),
    ],
)
def test_a_working_driver_is_kept_and_a_new_one_fits_the_card(pc, expected):
    assert [line for line in plan(**pc)["installs"] if "driver" in line] == expected


@pytest.mark.parametrize(
    ("windows", "nvidia"),
    [("31.0.15.3699", "536.99"), ("31.0.15.167", "501.67"), ("32.0.16.1088", "610.88")],
)
def test_driver_versions(windows, nvidia):
    assert driver_version(windows) == nvidia


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"architecture": "x86"}, "32-bit"),
        ({"architecture": "ARM64"}, "ARM64"),
        ({"avx": False}, "no AVX"),
        ({"records": {"variables.json": '{"version": 2}'}}, "newer gpulab"),
        ({"records": {"variables.json": "{"}}, "damaged"),
        ({"build": 9600}, "build 9600"),
        ({"free_bytes": 2 * 10**10}, "20.0 GB free"),
        ({"root_entries": ["thesis.tex"]}, "did not install"),
        (
            {"texts": {r"%ProgramFiles%\gpulab\.gpulab-prefix.json": '{"version": 2}'}},
            "newer gpulab",
        ),
        (card("104A"), "too old"),
        (card("128B"), "windows-driver-470"),
        (
            {"pythons": {"3.10": {"path": r"C:\Python310", "version": "3.10.4", "exists": True}}},
            "outside Program Files",
        ),
    ],
)
def test_what_stops_a_host(changes, words):
    with pytest.raises(HostError, match=words):
        plan(**changes)


def test_what_the_pc_has_is_kept():
    theirs = {BUILD_TOOLS: studio()}
    steps = plan(has=lambda path: True, runtime="v14.50.35710.00", products=theirs)
    assert [installer["title"] for installer in steps["installers"]] == ["Python 3.10.11"]


def test_visual_studio():
    assert command(plan({"visual_studio": "none"}), "Visual Studio") is None
    assert command(plan({"visual_studio": "none"}), "VC++")
    assert "Microsoft.VisualStudio.Workload.NativeDesktop" in command(
        plan({"visual_studio": "community"}), "Visual Studio"
    )
    without_compiler = plan(products={BUILD_TOOLS: studio(has_compiler=False)})
    assert command(without_compiler, "Visual Studio")[:3] == ["modify", "--installPath", r"C:\VS"]


@pytest.mark.parametrize("edition", ["build-tools", "community"])
def test_visual_studio_comes_with_an_sdk_and_leaves_the_pcs_cache_policy(edition):
    flags = command(plan({"visual_studio": edition}), "Visual Studio")
    assert "Microsoft.VisualStudio.Component.Windows10SDK.19041" in flags
    assert "--nocache" not in flags


def test_a_visual_studio_without_an_sdk_gets_one():
    flags = command(plan(products={BUILD_TOOLS: studio(has_sdk=False)}), "Visual Studio")
    assert flags[0] == "modify"


def test_a_visual_studio_that_waits_for_the_pending_reboot_is_left_to_it():
    waiting = studio(is_complete=False, awaits_reboot=True, has_compiler=False)
    assert command(plan(products={BUILD_TOOLS: waiting}, reboot_pending=True), "Visual") is None


@pytest.mark.parametrize(("waits", "status"), [(False, "needs-visit"), (True, "needs-reboot")])
def test_the_labs_own_unfinished_visual_studio_is_neither_repaired_nor_claimed(waits, status):
    with pytest.raises(HostError, match="own Visual Studio 2019 BuildTools") as raised:
        plan(products={BUILD_TOOLS: studio(is_complete=False, awaits_reboot=waits)})
    assert raised.value.status == status


def test_gpulabs_own_unfinished_visual_studio_is_repaired_and_completed():
    claim = next(i["claim"] for i in plan()["installers"] if "Visual" in i["title"])
    cut_off = {BUILD_TOOLS: studio(is_complete=False, has_compiler=False)}
    steps = plan(products=cut_off, records={WinPath(claim["path"]).name: claim["content"]})
    verbs = [i["command"][1] for i in steps["installers"] if "Visual" in i["title"]]
    assert verbs == ["repair", "modify"]
    assert [download["name"] for download in steps["downloads"]].count("visual-studio") == 1


def test_the_connecting_accounts_own_python_stops_only_an_install():
    personal = {"personal_pythons": {"3.10": r"C:\Users\admin\Python310"}}
    with pytest.raises(HostError, match=r"its own Python 3\.10, in C:.Users.admin"):
        plan(**personal)
    assert plan(**provisioned(), **personal)["changes"] == []


def test_no_part_of_a_shortcut_is_expanded_and_one_that_differs_is_written_again():
    (link,) = plan()["shortcuts"]
    assert (link["directory"], "%" in str(link)) == (r"C:\Windows", False)
    whole = provisioned()
    for old, new in [
        ("2.10.1", "2.9.3"),
        ("gpulab-env0.cmd", "powershell.exe"),
        (link["arguments"], "jupyter lab"),
    ]:
        edited = {path: text.replace(old, new) for path, text in whole["shortcuts"].items()}
        changes = plan(**whole | {"shortcuts": edited})["changes"]
        assert changes == ["update JupyterLab (env0) in the Start menu"]


def test_pip_and_uv_read_no_settings_and_every_program_has_a_limit():
    steps = plan()
    commands = [command for step in steps["builds"] for command in step["commands"]]
    assert {step["variables"]["PIP_CONFIG_FILE"] for step in steps["builds"]} == {"nul"}
    assert {"--no-config" in c["argv"] for c in commands if c["argv"][0].endswith("uv.exe")} == {
        True
    }
    assert min(command["seconds"] for command in commands) > 0
    assert min(installer["minutes"] for installer in steps["installers"]) > 0


def test_an_open_folder_in_program_data_is_closed_and_only_a_new_one_is_claimed():
    folders = {
        r"C:\ProgramData\jupyter": security(inherits=True),
        r"C:\ProgramData\pip": security(),
    }
    prepare = plan(security=folders)["prepare"]
    closed = [command[1] for command in prepare["protect"]]
    assert closed == [ROOT, r"C:\ProgramData\ipython", r"C:\ProgramData\jupyter"]
    assert prepare["folders"] == closed[:2]


@pytest.mark.parametrize(
    ("entry", "words"),
    [
        ({"owner": "S-1-5-21-1-2-3-1104", "owner_name": "ann"}, "belongs to ann"),
        ({"is_link": True}, "is a link"),
    ],
)
def test_a_students_file_in_program_data_stops_the_pc(entry, words):
    with pytest.raises(HostError, match=f"evil.py {words}") as raised:
        plan(security={r"C:\ProgramData\ipython": security(path="evil.py", **entry)})
    assert raised.value.status == "needs-visit"


def test_an_offline_layout_downloads_nothing():
    steps = plan({"visual_studio_layout": r"\\server\share\VS 2019"})
    installer = next(i for i in steps["installers"] if "Visual" in i["title"])
    assert installer["command"][0] == r"\\server\share\VS 2019\vs_BuildTools.exe"
    assert "--noWeb" in installer["command"]
    assert "visual-studio" not in [download["name"] for download in steps["downloads"]]


def test_someone_elses_python_is_copied_and_our_own_is_repaired():
    theirs = plan(
        pythons={
            "3.10": {"path": r"C:\Program Files\Python310", "version": "3.10.4", "exists": True}
        }
    )
    assert (command(theirs, "Python"), theirs["unpacks"][-1]["source"]) == (
        None,
        r"C:\Program Files\Python310",
    )
    assert "3.10.4" in theirs["warnings"][0]
    ours = plan(
        pythons={"3.10": {"path": rf"{ROOT}\python\3.10", "version": "3.10.11", "exists": False}}
    )
    assert command(ours, "Python") == ["/repair", "/quiet"]


def test_environments_share_installers_and_the_default_sets_cuda_path():
    old = {
        "tensorflow": "1.10",
        "default": True,
        "artifacts": {"cuda-patch-1": {"file": r"D:\p.exe", "sha256": SHA}},
    }
    steps = plan({}, {"tensorflow": "2.8"}, old, **card("1C03", "31.0.15.3699"))
    titles = [installer["title"] for installer in steps["installers"]]
    assert titles[2:] == [
        "CUDA 11.2.2",
        "Python 3.10.11",
        "CUDA 9.0.176",
        "cuda-patch-1",
        "Python 3.6.8",
    ]
    assert "compiler_9.0" in command(steps, "CUDA 9.0")
    assert "file:///D:/p.exe" in [download["url"] for download in steps["downloads"]]
    assert wanted(steps["switch"])["CUDA_PATH"] == rf"{CUDA}\v9.0"


@pytest.mark.parametrize("settings", [{"cuda": "none"}, {"accelerator": "directml"}])
def test_without_cuda_nothing_of_nvidias_is_installed(settings):
    steps = plan(settings, **card("2503"))
    assert [download["name"] for download in steps["downloads"]] == [
        "vc-redist",
        "visual-studio",
        "python",
    ]
    assert list(wanted(steps["switch"])) == ["JUPYTER_PATH", "Path"]


def test_only_what_the_pc_lacked_altogether_is_claimed():
    def claimed(**changes):
        claims = (installer["claim"] for installer in plan(**changes)["installers"])
        return [json.loads(claim["content"])["title"] for claim in claims if claim]

    assert claimed() == ["Visual Studio 2019 BuildTools", "CUDA 11.2.2"]
    theirs = {BUILD_TOOLS: studio(has_compiler=False)}
    assert claimed(products=theirs, has=lambda path: path.endswith("v11.2")) == []


def test_only_a_driver_that_is_there_waits_for_gpu_jobs():
    assert plan(**card("2503"))["installers"][0]["watch"] is None
    old = plan(**card("1C03", "26.21.14.4122"))["installers"][0]
    assert old["watch"]["files"] == [r"*\nvcuda.dll"]


def test_preflight_has_the_hardware_and_the_plan_even_for_a_pc_that_is_refused():
    bare = plan(build=19045, **card("2503"))["preflight"]
    assert bare["hardware"] == {"system": "Windows 10", "names": [], "capabilities": ["8.6"]}
    assert (bare["reboots"], plan()["preflight"]["reboots"]) == (1, 0)
    with pytest.raises(HostError) as refused:
        plan(free_bytes=1)
    known = refused.value.preflight
    assert (known["hardware"]["system"], known["hardware"]["names"]) == (
        "Windows 11",
        ["NVIDIA GeForce"],
    )
    assert "install CUDA 11.2.2" in known["changes"]
    assert 10**8 <= known["download_bytes"] <= bare["download_bytes"]


@pytest.mark.parametrize("since_this_release", [False, True])
def test_what_a_cut_off_installer_did_to_the_variables_is_undone_first(since_this_release):
    path = {"value": r"%A%;C:\long", "kind": "ExpandString"}
    saved = path | {"expanded": r"C:\a;C:\long"}
    saved |= {"version": 1, "variables": {"Path": path}} if since_this_release else {}
    now = {"PATH": {"value": r"C:\a;C:\lo", "kind": "String"}}
    now["CUDA_PATH"] = {"value": "the installer's", "kind": "String"}
    steps = plan(texts=MARKED, variables=now, records={"path-before.json": json.dumps(saved)})
    gone = {"CUDA_PATH": None} if since_this_release else {}
    assert wanted(steps["prepare"]) == {"Path": path["value"], **gone}
    assert steps["prepare"]["delete"] == [rf"{ROOT}\state\path-before.json"]


def test_the_kernel_carries_its_own_search_path():
    kernel = json.loads(written(plan())[rf"{ROOT}\share\jupyter\kernels\gpulab-env0\kernel.json"])
    assert kernel["env"]["PATH"].endswith(
        rf"{CUDA}\v11.2\bin;{CUDA}\v11.2\extras\CUPTI\lib64;${{PATH}}"
    )


OURS, BIN = rf"{CUDA}\v11.2\bin", rf"{ROOT}\bin"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ([], [OURS, BIN]),
        (["%A%", "", "%A%", ""], ["%A%", "", "%A%", OURS, BIN, ""]),
        (
            [rf"{CUDA}\v12.1\bin", rf"{CUDA}\v11.8\bin"],
            [rf"{CUDA}\v12.1\bin", OURS, rf"{CUDA}\v11.8\bin", BIN],
        ),
        (["a", r"C:\conda\bin", f'"{OURS.lower()}\\"'], ["a", OURS, r"C:\conda\bin", BIN]),
        (
            [BIN, rf"{ROOT}\builds\old\Scripts", f"{ROOT}-theirs", BIN],
            [BIN, f"{ROOT}-theirs", OURS],
        ),
    ],
)
def test_path(before, after):
    def arrange(value):
        return search_path.arrange(
            value, [WinPath(OURS)], [WinPath(BIN)], [r"C:\conda\bin"], WinPath(ROOT)
        )

    assert arrange(";".join(before)).split(";") == after
    assert arrange(";".join(after)).split(";") == after


def test_a_cut_path_is_recovered_with_what_was_added_since():
    saved, expanded = r"%A%\bin;C:\long\name", r"C:\a\bin;C:\long\name"
    assert search_path.recover(saved, expanded, r"C:\new;C:\a\bin;C:\lo") == rf"{saved};C:\new"
    assert search_path.recover(saved, expanded, rf"{saved};C:\new") == rf"{saved};C:\new"
