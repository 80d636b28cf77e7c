import tarfile

import pytest
from outside import (
    SESSION_SCRIPTS,
    assert_desktop_has_the_environment,
    assert_only_computing_fails,
    assert_opens_every_library,
)

HOSTS = ["debian11", "debian13"]
BUILDER = "libnvinfer_builder_resource.so.8.5.3"


@pytest.mark.parametrize("host", HOSTS)
def test_a_login_and_the_kernel_open_every_library(lab, host):
    assert_opens_every_library(lab.opened(host, "python"), ["nvinfer"])
    assert_opens_every_library(lab.opened_in_kernel(host, "research"), ["nvinfer"])


@pytest.mark.parametrize("host", HOSTS)
def test_an_editor_opens_every_library(lab, host):
    bare = "env -i /opt/gpulab/envs/research/bin/python"
    assert_opens_every_library(lab.opened(host, bare), ["nvinfer"])


@pytest.fixture(scope="module", params=HOSTS)
def desktop(request, lab):
    lab.add_display_managers(request.param)
    return request.param


@pytest.mark.parametrize("manager", SESSION_SCRIPTS)
def test_a_desktops_terminal_opens_every_library(lab, desktop, manager):
    assert_desktop_has_the_environment(lab, desktop, manager)


def test_tensorrt_can_open_its_builder_on_debian_13_where_nvidias_own_file_is_refused(lab):
    load = "python -c 'import ctypes, sys; ctypes.CDLL(sys.argv[1]); print(\"loaded\")' {} 2>&1 || true"
    assert lab.login("debian13", load.format(BUILDER)) == "loaded"
    with tarfile.open(lab.scenario.work / "served/TensorRT-8.5.3.1.tar.gz") as archive:
        member = next(member for member in archive if member.name.endswith(BUILDER))
        original = archive.extractfile(member).read()
    (lab.scenario.guest("debian13").root / "srv/original.so").write_bytes(original)
    said = lab.login("debian13", load.format("/srv/original.so"))
    assert "cannot enable executable stack" in said


def test_both_have_the_same_python_and_packages(lab):
    own = {lab.root(host, "/usr/bin/python3 --version") for host in HOSTS}
    ours = {lab.login(host, "python --version; pip list --format=freeze") for host in HOSTS}
    assert (len(own), len(ours)) == (2, 1)


def test_neither_is_ready(lab):
    assert lab.play("site.yml", "-i", "lab").returncode == 2
    for host in HOSTS:
        assert_only_computing_fails(
            lab.report(host),
            "research",
            ["cuda", "cudnn", "tensorrt", "interpreter", "login", "desktop"],
        )
