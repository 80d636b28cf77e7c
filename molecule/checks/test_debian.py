"""The tests run in order: the later ones damage the host and have it repaired."""

import json
import subprocess

import pytest
from outside import (
    assert_desktop_has_the_environment,
    assert_only_computing_fails,
    assert_opens_every_library,
    changed,
    evidence,
)

from rig.processes import wait_for

TENSORRT = ("nvinfer", "nvinfer_plugin")
SPARE = ("-i", "inventories/spare.yml")
TRACES = "find /etc /opt /usr/local /var/lib -name '*gpulab*'; dpkg -l | sha256sum"


def is_kept_awake(lab, host):
    return "sleep:idle" in lab.root(host, "systemd-inhibit --list")


def test_a_fresh_login_opens_every_library(lab):
    opened = lab.opened("pc1", "python")
    assert opened["version"] == "2.14.1"
    assert_opens_every_library(opened, TENSORRT)


def test_the_jupyter_kernel_opens_every_library(lab):
    assert_opens_every_library(lab.opened_in_kernel("pc1", "research"), TENSORRT)


@pytest.mark.parametrize(
    "start", ["/opt/gpulab/envs/research/bin/", "/usr/local/bin/gpulab-research "]
)
def test_an_editor_and_the_launcher_need_no_login_script(lab, start):
    assert_opens_every_library(lab.opened("pc1", f"env -i {start}python"), TENSORRT)


def test_a_desktop_has_the_default_environment(lab):
    """The scenario debian-releases tries every display manager."""
    lab.add_display_managers("pc1")
    assert_desktop_has_the_environment(lab, "pc1", "lightdm")


def test_tensorrt_has_its_python_wheel(lab):
    assert lab.login("pc1", "python -c 'import tensorrt; print(tensorrt.__version__)'") == "8.5.3.1"


def test_search_paths_are_set_for_everyone_with_no_empty_element(lab):
    show = "printenv PATH LD_LIBRARY_PATH"
    for output in (lab.login("pc1", show), lab.root("pc1", f"bash -lc '{show}'")):
        path, libraries = output.splitlines()
        assert "/opt/gpulab/cuda/11.8.0-" in path
        assert "/opt/gpulab/cudnn/8.9.7.29-" in libraries
        assert "" not in path.split(":") + libraries.split(":")
    assert lab.root("pc1", "bash -lc 'command -v python3'") == "/usr/bin/python3"


def test_opencv_gets_the_system_libraries_that_it_needs(lab):
    assert lab.login("pc1", "gpulab-basics python -c 'import cv2; print(cv2.CV_8U)'") == "0"


def test_a_second_environment_takes_nothing_from_the_default_one(lab):
    assert lab.opened("pc1", "gpulab-basics python") == {
        "version": "2.22.0",
        "gpus": 0,
        "paths": [],
    }
    assert "/cuda/" not in lab.login("pc1", "gpulab-basics env")


def test_jupyterlab_serves_a_kernel_for_each_environment(lab):
    ask = (
        "import urllib.request as r; "
        "print(r.urlopen('http://127.0.0.1:8899/api/kernelspecs?token=t').read().decode())"
    )
    answer = lab.login(
        "pc1",
        "gpulab-research jupyter lab --no-browser --port 8899 --IdentityProvider.token=t >log 2>&1 & "
        f'for _ in $(seq 60); do python -c "{ask}" 2>/dev/null && break; sleep 1; done; kill $!; wait',
    )
    assert {"gpulab-research", "gpulab-basics"} <= json.loads(answer)["kernelspecs"].keys()


def test_students_can_read_everything_and_write_nothing(lab):
    find = "find /opt/gpulab -path /opt/gpulab/cache -prune -o ! -type l"
    assert lab.ssh("pc1", "student", f"{find} -writable -print") == ""
    assert lab.ssh("pc1", "student", f"{find} ! -readable -print") == "/opt/gpulab/.lock"
    assert lab.root("pc1", "find /opt/gpulab ! -user root") == ""


def test_the_driver_and_the_administrators_cuda_are_left_alone(lab):
    assert lab.root("pc1", "ls -A /usr/local/cuda/") == "version.txt"
    ours = lab.root("pc1", "find /etc -name '*gpulab*'").split()
    assert sorted(ours) == ["/etc/X11/Xsession.d/80gpulab", "/etc/profile.d/gpulab.sh"]
    assert "nvidia" not in lab.root("pc1", "dpkg -l")


def test_a_driver_that_cannot_compute_is_not_ready(lab):
    with lab.start("site.yml", "-i", "lab") as process:
        wait_for(lambda: is_kept_awake(lab, "pc1"), "the hold on sleep", 300)
        run = subprocess.CompletedProcess([], 2, process.communicate()[0])
    assert (process.returncode, is_kept_awake(lab, "pc1")) == (2, False), run.stdout
    assert changed(run, "pc1") == 0
    report = lab.report("pc1")
    assert_only_computing_fails(
        report, "research", ["cuda", "cudnn", "tensorrt", "interpreter", "login", "desktop"]
    )
    assert report["last_ready_at"] is None
    assert report["environments"]["basics"]["status"] == "cpu-only"
    assert report["environments"]["basics"]["benchmark"]["cpu"]["images_per_second"] > 0
    assert report["environments"]["research"]["library_versions"]["libcudnn.so.8"] == "8.9.7"
    assert "cannot run a kernel" in run.stdout.partition("\nLAB ")[2]


def test_no_way_in_that_is_closed_to_students_is_green(lab):
    hook = "/opt/gpulab/envs/research/lib/python3.10/site-packages/gpulab-cuda.pth"
    ways = [hook, "/etc/profile.d/gpulab.sh", "/etc/X11/Xsession.d/80gpulab"]
    lab.root("pc1", f"chmod 700 /usr/local/share/jupyter && mv {' '.join(ways)} /root")
    try:
        lab.play("playbooks/verify.yml", "-i", "lab", "-e", "verify_benchmark=none")
    finally:
        back = [f"mv /root/$(basename {way}) {way}" for way in ways]
        lab.root("pc1", " && ".join(["chmod 755 /usr/local/share/jupyter", *back]))
    basics, research = (evidence(lab.report("pc1"), name) for name in ("basics", "research"))
    assert "gpulab-basics" in basics["kernel"]
    assert {"login", "desktop"} <= basics.keys()
    assert "does not load libcudart.so.11.0" in research["interpreter"]


def test_a_cudnn_that_was_copied_into_cudas_folder_is_moved_aside(lab):
    lab.root("pc1", "cd /opt/gpulab/cuda/*/lib64 && echo theirs >libcudnn.so.8")
    assert lab.play("playbooks/provision.yml", "-i", "lab").returncode == 0
    assert lab.root("pc1", "find /opt/gpulab/cuda/*.kept -type f -exec cat {} +") == "theirs"
    assert_opens_every_library(lab.opened("pc1", "python"), TENSORRT)
    lab.root("pc1", "rm -r /opt/gpulab/cuda/*.kept")


def test_deleted_cudnn_is_named_and_the_next_run_repairs_it(lab):
    lab.root("pc1", "rm /opt/gpulab/cudnn/*/lib/libcudnn.so.8*")
    assert lab.play("playbooks/verify.yml", "-i", "lab").returncode == 2
    assert "libcudnn.so.8 does not load" in evidence(lab.report("pc1"), "research")["cudnn"]
    doctor = lab.ssh("pc1", "student", "gpulab doctor; echo status $?")
    assert "[cudnn] libcudnn.so.8 does not load" in doctor
    assert doctor.endswith("status 1")

    preview = lab.play("site.yml", "-i", "lab", "--check")
    assert (preview.returncode, changed(preview, "pc1")) == (0, 1), preview.stdout
    assert "reinstall cudnn 8.9.7.29: lib/libcudnn.so.8" in preview.stdout

    other = lab.play("site.yml", "-i", "lab", "--tags", "cuda")
    assert (other.returncode, changed(other, "pc1")) == (0, 0), other.stdout
    assert "left out: reinstall cudnn" in lab.report("pc1")["causes"][0]["evidence"]

    repair = lab.play("site.yml", "-i", "lab", "--tags", "cudnn")
    assert repair.returncode == 0, repair.stdout
    assert "reinstall research" not in repair.stdout
    assert lab.report("pc1")["status"] == "unchecked"
    assert_opens_every_library(lab.opened("pc1", "python"), TENSORRT)


def test_an_edited_package_is_rebuilt_beside_a_running_program(lab):
    site = "/opt/gpulab/envs/basics/lib/python3*/site-packages"
    old = lab.root("pc1", "readlink -f /opt/gpulab/envs/basics")
    program = lab.login("pc1", "gpulab-basics sleep 900 >/dev/null 2>&1 & echo $!")
    lab.root("pc1", f"echo 'raise SystemExit(3)' >>$(echo {site}/six.py)")
    repair = lab.play("playbooks/provision.yml", "-i", "lab")
    lab.login("pc1", f"kill {program}")
    assert repair.returncode == 0, repair.stdout
    assert "six.py is changed" in " ".join(repair.stdout.split())
    assert lab.login("pc1", "gpulab-basics python -c 'import six; print(six.PY3)'") == "True"
    assert lab.root("pc1", "readlink -f /opt/gpulab/envs/basics") != old
    assert lab.root("pc1", f"ls {old}/bin/python")


@pytest.mark.parametrize(
    ("host", "options", "status", "words"),
    [
        ("secure", [], "needs-visit", "Secure Boot is on"),
        ("buster", [], "needs-visit", "Debian 10 (buster) is archived"),
        # Debian 10's own Python cannot run any module.
        (
            "buster",
            ["-e", "ansible_python_interpreter=/bin/false"],
            "needs-visit",
            "Debian 10 (buster)",
        ),
    ],
)
def test_a_host_that_cannot_be_served_is_refused_untouched(lab, host, options, status, words):
    before = lab.root(host, TRACES)
    assert lab.play("site.yml", *SPARE, "--limit", host, *options).returncode == 2
    assert lab.report(host)["status"] == status
    assert words in lab.report(host)["causes"][0]["evidence"]
    assert (lab.root(host, TRACES), is_kept_awake(lab, host)) == (before, False)


def test_a_prefix_that_a_student_has_made_first_is_refused(lab):
    lab.root("bare", "install -d -o student /opt/gpulab")
    run = lab.play("site.yml", *SPARE, "--limit", "bare")
    lab.root("bare", "rmdir /opt/gpulab")
    assert run.returncode == 2
    assert "/opt/gpulab belongs to student" in lab.report("bare")["causes"][0]["evidence"]


def test_a_file_behind_a_login_is_asked_for_before_any_host_changes(lab):
    (file,) = (lab.project / "downloads").iterdir()
    before = lab.root("bare", TRACES)
    aside = file.rename(lab.project / "aside")
    run = lab.play("site.yml", *SPARE, "--limit", "bare")
    aside.rename(file)
    assert run.returncode == 2
    assert "TensorRT 8.5.3.1" in run.stdout
    assert "{{ 6 * 7 }} $(id)" in run.stdout
    assert lab.root("bare", TRACES) == before


def test_a_login_page_in_place_of_the_file_stops_the_host_with_nothing_installed(lab):
    (file,) = (lab.project / "downloads").iterdir()
    packages = lab.root("bare", "dpkg -l")
    aside = file.rename(lab.project / "aside")
    file.write_text("<html>Log in</html>")
    run = lab.play("site.yml", *SPARE, "--limit", "bare")
    aside.replace(file)
    assert run.returncode == 2
    assert "has the sha256" in lab.report("bare")["causes"][0]["evidence"]
    assert lab.root("bare", "ls /opt/gpulab") == "downloads"
    assert lab.root("bare", "dpkg -l") == packages
