from pathlib import Path

import pytest
from hosts import RULES, WORKING, Disk, environment, machine

from ansible_collections.gpulab.lab.plugins.module_utils.checker.kernel import Kernel
from ansible_collections.gpulab.lab.plugins.module_utils.linux import HostError, scripts, trees
from ansible_collections.gpulab.lab.plugins.module_utils.linux.driver_api import DriverAnswer
from ansible_collections.gpulab.lab.plugins.module_utils.linux.layout import PROFILE, Layout
from ansible_collections.gpulab.lab.plugins.module_utils.linux.plan import FOREIGN, make_plan

GB = 10**9
SYSTEM = Layout(Path("/opt/gpulab"), system=True)
GOOD = machine("8.6", driver=WORKING, has_account=True)


def plan(*envs, pc=GOOD, disk=None, layout=SYSTEM):
    return make_plan(layout, list(envs), pc, disk or Disk(), RULES)


def test_a_whole_host_needs_nothing_and_a_damaged_one_only_that_part():
    env = environment()
    links = SYSTEM.links([env])
    assert plan(env, disk=Disk(links))["changes"] == []
    repair = plan(env, disk=Disk(links, {"cudnn": "lib/libcudnn.so.8 is missing"}))
    assert [download["name"] for download in repair["downloads"]] == ["cudnn"]
    assert (repair["toolkits"], repair["environments"], repair["packages"]) == (
        [],
        [],
        ["xz-utils"],
    )


def test_versions_stand_side_by_side_and_equal_ones_are_shared():
    found = plan(environment("a"), environment("b"), environment("c", tensorflow="2.14"))
    assert [Path(toolkit["path"]).name[:6] for toolkit in found["toolkits"]] == ["12.2.2", "11.8.0"]
    assert (len(found["pythons"]), len(found["environments"])) == (1, 3)


def test_the_login_script_is_the_first_environments_unless_another_is_the_default():
    assert "/envs/a/" in SYSTEM.links([environment("a"), environment("b")])[PROFILE]
    assert "/envs/b/" in SYSTEM.links([environment("a"), environment("b", default=True)])[PROFILE]


@pytest.mark.parametrize(
    ("gpu", "pc", "wheels"),
    [
        ("optional", machine(), False),
        ("optional", machine("3.5"), False),
        ("optional", GOOD, True),
        ("required", machine(), True),
    ],
)
def test_nvidias_wheels_are_skipped_only_for_an_optional_gpu_that_is_not_there(gpu, pc, wheels):
    (recipe,) = plan(environment(tensorflow="2.19", cuda="pip", gpu=gpu), pc=pc)["environments"]
    assert recipe["gpu_wheels"] == wheels


def test_a_users_prefix_needs_nothing_outside_it():
    pc = machine("8.6", system="fedora 42", secure_boot=True)
    found = plan(environment(scope="user"), pc=pc, layout=Layout(Path("/home/me/tf")))
    assert (found["driver"], found["account"], found["packages"]) == (None, None, [])
    assert all(link["path"].startswith("/home/me/tf/") for link in found["links"])


def test_secure_boot_only_warns_for_an_optional_gpu():
    found = plan(environment(gpu="optional"), pc=machine("8.6", secure_boot=True))
    assert found["driver"] is None
    assert "Secure Boot" in found["warnings"][0]


def test_a_working_prebuilt_driver_is_left_alone_with_the_command_for_the_next_kernel():
    state = {
        "packages": frozenset({"linux-modules-nvidia-550-generic"}),
        "kernel": Kernel("6.8", lost_module=True),
    }
    made = plan(environment(), pc=machine("8.6", system="ubuntu 24.04", driver=WORKING, **state))
    assert made["driver"] is None
    assert made["warnings"][0].endswith("apt install linux-modules-nvidia-550-generic")


def test_a_driver_below_the_paired_one_is_kept_with_a_warning():
    pc = machine("8.6", driver=DriverAnswer(version="535.261.03", capabilities=["8.6"]))
    assert plan(environment(), pc=pc)["warnings"] == []
    assert "555.42.06" in plan(environment(tensorflow="2.19"), pc=pc)["warnings"][0]


@pytest.mark.parametrize(
    ("pc", "tensorflow", "words"),
    [
        (machine(system="debian 10"), "2.1", "buster"),
        (machine(system="ubuntu 20.04"), "2.15", "ubuntu 22.04"),
        (machine(architecture="aarch64"), "2.15", "aarch64"),
        (machine(avx=False), "2.15", "AVX"),
        (machine("5.2"), "2.17", "too old"),
        (machine("8.6"), "2.1", "too new"),
    ],
)
def test_a_pc_that_cannot_work_is_refused(pc, tensorflow, words):
    with pytest.raises(HostError, match=words):
        plan(environment(tensorflow=tensorflow), pc=pc)


def test_every_reason_for_a_visit_is_given_at_once():
    with pytest.raises(HostError, match=r"AVX.*too old"):
        plan(environment(), pc=machine("3.5", avx=False))


def test_a_small_disk_stops_an_install_and_not_a_rerun():
    env = environment()
    with pytest.raises(HostError, match=r"1\.0 GB free"):
        plan(env, disk=Disk(free=10**9))
    assert plan(env, disk=Disk(SYSTEM.links([env]), free=0))["changes"] == []


def test_the_disk_must_hold_cudas_run_file_and_the_toolkit_twice():
    env = environment(tensorflow="2.14")
    with pytest.raises(HostError, match=r"needs about (1[89]|2[01])\.\d GB"):
        plan(env, disk=Disk(free=10 * GB))
    assert plan(env, disk=Disk(free=22 * GB))["download_bytes"] > 4 * GB


def on_the_cpu(name):
    sizes = {"python": 0, "small": GB, "large": {"tensorflow-2.19.1": 2 * GB}, "gpu": {"x-1": GB}}
    return environment(name, cuda="none") | {"disk": sizes}


def test_a_wheel_counts_once_and_not_at_all_where_the_host_has_it():
    envs = [on_the_cpu("a"), on_the_cpu("b")]
    with pytest.raises(HostError, match=r"needs about 4\.2 GB"):
        plan(*envs, disk=Disk(free=4 * GB))
    assert plan(*envs, disk=Disk(free=4 * GB, cached={"tensorflow-2.19.1"}))["environments"]


def test_an_upgrade_needs_room_too():
    env = on_the_cpu("a")
    links = SYSTEM.links([env]) | {str(SYSTEM.current("a")): "../builds/a"}
    with pytest.raises(HostError, match=r"needs about 3\.2 GB"):
        plan(env, disk=Disk(links, {"envs": trees.OUTDATED}, free=2 * GB))


def test_a_folder_on_another_disk_is_measured_there():
    with pytest.raises(HostError, match=r"/opt/gpulab/builds has 1\.0 GB free.* 3\.0 GB"):
        plan(on_the_cpu("a"), disk=Disk(elsewhere={"builds": GB}))


def test_a_system_library_that_a_wheel_needs_is_installed_or_asked_for():
    needs = {"system_libraries": {"libGL.so.1": "libgl1"}}
    assert "libgl1" in plan(environment() | needs)["packages"]
    has_it = Disk(libraries={"libGL.so.1"})
    assert "libgl1" not in plan(environment() | needs, disk=has_it)["packages"]
    found = plan(environment(scope="user") | needs, layout=Layout(Path("/home/me/tf")))
    assert (found["packages"], found["warnings"][0].endswith("apt install libgl1")) == ([], True)


def test_a_comment_in_a_script_makes_no_new_build(monkeypatch):
    env = environment()
    before = SYSTEM.recipe(env, True)["id"]
    monkeypatch.setitem(scripts.TEMPLATES, scripts.LAUNCHER, "# a comment\n")
    assert SYSTEM.recipe(env, True)["id"] == before
    found = plan(env, disk=Disk(SYSTEM.links([env]), scripts=False))
    assert (found["environments"], len(found["updates"]), found["packages"]) == ([], 1, [])


def test_somebodys_folder_in_the_place_of_an_environments_link_stops_the_run():
    with pytest.raises(HostError, match="envs/research was not made by gpulab"):
        plan(environment(), disk=Disk({"/opt/gpulab/envs/research": FOREIGN}))


def test_someone_elses_file_is_not_replaced_by_a_link():
    with pytest.raises(HostError, match="was not made by gpulab"):
        plan(environment(), disk=Disk({PROFILE: FOREIGN}))


def test_where_a_prefix_starts(monkeypatch):
    monkeypatch.setenv("HOME", "/home/me")
    roots = [
        str(Layout.of({"prefix": prefix, "scope": "user"}, folder).root)
        for prefix, folder in [("~/tf", "/lab"), ("tf", "/lab"), ("tf", ""), ("/srv/tf", "/lab")]
    ]
    assert roots == ["/home/me/tf", "/lab/tf", "/home/me/tf", "/srv/tf"]
    with pytest.raises(HostError, match="search path"):
        Layout.of({"prefix": "tf", "scope": "user"}, "/a:b")
