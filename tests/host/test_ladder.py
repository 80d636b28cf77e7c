"""Nothing short of a right answer from every GPU is `ready`."""

import pytest
from standin_pc import FIGURES, GB, climbed, driver, kernel, leg

from ansible_collections.gpulab.lab.plugins.module_utils.checker.children import Outcome
from ansible_collections.gpulab.lab.plugins.module_utils.checker.framework_checks import CHECKS
from ansible_collections.gpulab.lab.plugins.module_utils.checker.hardware import Card
from ansible_collections.gpulab.lab.plugins.module_utils.checker.host_checks import Pc
from ansible_collections.gpulab.lab.plugins.module_utils.checker.kernel import Kernel
from ansible_collections.gpulab.lab.plugins.module_utils.checker.ladder import for_interpreter

GPU = "tensorflow gpu"
NO_DRIVER = {"driver": driver(version=None, error="libcuda.so.1: cannot open shared object file")}
NO_DEVICE = {"driver": driver(error="cuInit gave CUDA_ERROR_NO_DEVICE (100)")}
TWO = {"pc": Pc([Card("8.6")] * 2)}
TWO_SEEN = {"driver": driver("8.6", "8.6"), GPU: leg(2)}
NO_CUDNN = {"libcudnn.so.8": {"error": "gone"}}


def holding(*frameworks, visible=None):
    return {"start": Outcome({"frameworks": list(frameworks), "visible": visible})}


def verdict(*answers, **changes):
    """The status, and the causes' ids."""
    report, _ = climbed(*answers, **changes)
    return report["status"], [cause["id"] for cause in report["causes"]]


def test_ready():
    report, calls = climbed()
    assert (report["status"], report["driver"], report["gpus"]) == ("ready", "550.163.01", ["Card"])
    assert (
        report["benchmark"]["gpu"]
        == report["benchmark"]["cpu"]
        == FIGURES | {"tflops": {"fp32": 1}}
    )
    assert report["library_versions"]["libcudnn.so.8"] == "1.2"
    assert calls[GPU]["benchmark"]["gpu"]["precisions"] == ["fp32", "tf32", "fp16"]


FAULTS = [
    ("card", NO_DRIVER, {"pc": Pc([])}),
    ("card", {"driver": driver("3.5")}, {"pc": Pc([Card("3.5")])}),
    ("card", {}, TWO),
    ("gpu-hidden", NO_DEVICE | holding("tensorflow", visible="") | {"unhidden": driver("8.6")}, {}),
    ("gpu-hidden", holding("tensorflow", visible="1") | {"unhidden": driver("8.6", "8.6")}, TWO),
    ("driver", NO_DRIVER, {}),
    ("driver", NO_DRIVER, {"pc": Pc(None)}),
    ("driver", NO_DEVICE | holding("tensorflow", visible="0"), {}),
    ("driver", {"driver": Outcome({}, "no answer within 900 s")}, {}),
    ("driver", {"driver": driver("8.6", version="470.256.02")}, {}),
    ("gpu-kernel", {"kernel 0": kernel("ArithmeticError: 5 of 16384 results are wrong")}, {}),
    ("gpu-kernel", {"kernel 0": Outcome({}, "killed by signal 11")}, {}),
    ("gpu-kernel", TWO_SEEN | {"kernel 1": kernel("wrong")}, TWO),
    ("cudnn", {}, {"libraries": {"libcudnn_cnn_train.so.8": {"error": "no such file"}}}),
    (
        "cuda",
        {},
        {"libraries": {"libcublas.so.12": {"path": "/opt/gpulab/cuda/12/libcublas.so.12"}}},
    ),
    ("cuda", {"libraries": Outcome({}, "killed by signal 7")}, {}),
    ("cudnn", {GPU: leg(changes={"opened": {"libcudnn.so.8": ["/usr/lib/libcudnn.so.8"]}})}, {}),
    ("tensorflow", {GPU: Outcome({}, "killed by signal 4")}, {}),
    ("tensorflow", {GPU: leg(changes={"version": "2.15.0"})}, {}),
    ("gpu-listed", {GPU: leg(0)}, {}),
    ("gpu-listed", TWO_SEEN | {GPU: leg(1)}, TWO),
    *((f"gpu-{check}", {GPU: leg(changes={f"0 {check}": "wrong"})}, {}) for check in CHECKS),
    ("gpu-matmul", TWO_SEEN | {GPU: leg(2, changes={"1 matmul": "wrong"})}, TWO),
    ("gpu-compute", {GPU: leg(without=["0 xla"])}, {}),
    ("gpu-compute", {GPU: leg(changes={"checks": []})}, {}),
    ("gpu-benchmark", {GPU: leg(without=["gpu vgg16"], error="no answer within 900 s")}, {}),
    ("torch", holding("tensorflow", "torch") | {"torch gpu": Outcome({}, "ImportError")}, {}),
    ("gpu-xla", holding("tensorflow", "jax") | {"jax gpu": leg(changes={"0 xla": "no"})}, {}),
]


@pytest.mark.parametrize(("cause", "answers", "changes"), FAULTS)
def test_every_rung_can_fail(cause, answers, changes):
    report, _ = climbed(answers, **changes)
    assert (report["status"], report["causes"][0]["id"]) == ("broken", cause)
    assert cause not in report["passed"]


@pytest.mark.parametrize(("answers", "changes"), [fault[1:] for fault in FAULTS])
def test_an_optional_gpu_that_fails_is_cpu_only(answers, changes):
    assert verdict(answers, settings={"gpu": "optional"}, **changes)[0] == "cpu-only"


def test_all_faults_are_reported_from_the_bottom_rung_up():
    old_numpy = Outcome({}, "AttributeError: _ARRAY_API not found")
    report, _ = climbed(NO_DRIVER | {"tensorflow cpu": old_numpy}, libraries=NO_CUDNN)
    assert [cause["id"] for cause in report["causes"]] == ["driver", "cudnn", "tensorflow"]
    assert report["causes"][2]["diagnosis"] == ["numpy2"]
    no_launcher = {"start": Outcome({}, "No such file")}
    assert verdict(NO_DRIVER | no_launcher) == ("broken", ["launcher", "driver"])


def test_the_frameworks_own_log_sharpens_the_next_step():
    failed = leg(changes={"0 xla": "JIT compilation failed"}, log="libdevice not found at ./x.bc")
    (cause,) = climbed({GPU: failed})[0]["causes"]
    assert (cause["diagnosis"], "XLA_FLAGS" in cause["fix"]) == (["libdevice-missing"], True)


@pytest.mark.parametrize("settings", [{"gpu": "optional"}, {"cuda": "none"}])
def test_a_cpu_that_cannot_compute_is_broken(settings):
    answers = NO_DRIVER | {"tensorflow cpu": leg(changes={"0 matmul": "wrong"})}
    assert verdict(answers, settings=settings) == ("broken", ["cpu-matmul"])


def test_a_cpu_environment_is_never_ready():
    assert verdict(settings={"cuda": "none"}) == ("cpu-only", [])


@pytest.mark.parametrize("settings", [{}, {"gpu": "optional"}])
@pytest.mark.parametrize(
    "taken", [kernel(free=GB // 2), kernel("no memory", code=2), Outcome({"code": 46}, "exclusive")]
)
def test_another_users_job_is_busy_and_is_left_in_peace(settings, taken):
    report, calls = climbed({"kernel 0": taken}, settings=settings)
    assert (report["status"], GPU in calls) == ("busy", False)


def test_busy_hides_no_fault_and_spares_only_the_taken_gpu():
    taken = {"kernel 0": kernel(free=0)}
    assert verdict(taken, libraries=NO_CUDNN) == ("broken", ["busy", "cudnn"])
    report, calls = climbed(TWO_SEEN | taken | {GPU: leg(1)}, **TWO)
    assert (report["status"], calls[GPU]["visible"]) == ("busy", "1")


@pytest.mark.parametrize(("free", "status"), [(2 * GB, "busy"), (11 * GB, "broken")])
def test_running_out_of_memory_is_busy_only_beside_another_job(free, status):
    answers = {
        "kernel 0": kernel(free=free),
        GPU: leg(changes={"0 training": "OOM when allocating"}),
    }
    assert verdict(answers)[0] == status


def test_a_2_gb_card_with_a_desktop_is_not_busy():
    assert verdict({"kernel 0": kernel(free=1.1 * GB, total=2 * GB)}) == ("ready", [])


def test_a_second_card_that_this_release_cannot_use_is_left_out():
    report, calls = climbed({"driver": driver("3.5", "8.6")}, Pc([Card("3.5"), Card("8.6")]))
    assert (report["status"], calls[GPU]["visible"]) == ("ready", "1")


def test_a_cpu_build_beside_tensorflow_is_a_warning_and_alone_a_fault():
    answers = {"torch gpu": leg(0, changes={"gpu_build": False})}
    report, calls = climbed(answers | holding("tensorflow", "torch"))
    assert (report["status"], len(report["warnings"]), "torch cpu" in calls) == ("ready", 1, True)
    anyones = {"env": for_interpreter("python", [])}
    assert verdict(answers | holding("torch"), **anyones) == ("broken", ["gpu-listed"])
    both = answers | {"jax gpu": answers["torch gpu"]} | holding("torch", "jax")
    assert verdict(both, **anyones) == ("broken", ["gpu-listed"])
    assert verdict(holding(), **anyones) == ("broken", ["framework"])


@pytest.mark.parametrize("settings", [{}, {"gpu": "optional"}, {"cuda": "none"}])
def test_a_smoke_test_fails_its_environment(settings):
    answers, script = {"smoke": Outcome({}, "exit status 1")}, {"file": "week1.py", "text": ""}
    assert verdict(answers, settings=settings, smoke_test=script) == ("broken", ["smoke-test"])


@pytest.mark.parametrize(
    ("mode", "seconds"), [("default", [12, 3]), ("full", [None] * 2), ("none", [])]
)
def test_the_benchmarks_time_box(mode, seconds):
    report, calls = climbed(job={"benchmark": mode})
    assert [limits["seconds"] for limits in calls[GPU]["benchmark"].values()] == seconds
    assert report["status"] == "ready"


def test_tensorrt_fails_a_host_only_where_it_was_asked_for():
    missing = {"libnvinfer.so.8": {"error": "no such file"}}
    report, _ = climbed(libraries=missing)
    assert (report["status"], report["warnings"][0]["id"]) == ("ready", "tensorrt")
    assert verdict(settings={"tensorrt": True}, libraries=missing)[0] == "broken"


def test_a_next_kernel_without_the_module_is_a_warning():
    report, _ = climbed(pc=Pc([Card("8.6", "nvidia")], Kernel("6.2", lost_module=True)))
    assert (report["status"], report["warnings"][0]["id"]) == ("ready", "next-kernel")


@pytest.mark.parametrize(
    ("state", "status", "kind"),
    [
        ({}, "broken", "missing-module"),
        ({"has_module": True, "loaded": "535.1"}, "broken", "mismatch"),
        (
            {"has_module": True, "loaded": "535.1", "changed_since_boot": True},
            "needs-reboot",
            "mismatch",
        ),
        ({"has_module": True, "built": "535.1", "changed_since_boot": True}, "broken", "mismatch"),
    ],
)
def test_a_mismatch_is_told_from_a_missing_module(state, status, kind):
    answers = {"driver": driver(error="cuInit failed")}
    report, _ = climbed(answers, Pc([Card("8.6")], Kernel("6.1", **state)))
    assert (report["status"], report["causes"][0]["kind"]) == (status, kind)


def test_a_new_driver_needs_a_reboot_unless_more_is_wrong():
    pc = Pc([Card("8.6")], Kernel("6.1", has_module=True, changed_since_boot=True))
    assert verdict(NO_DRIVER, pc)[0] == "needs-reboot"
    assert verdict(NO_DRIVER, pc, libraries=NO_CUDNN)[0] == "broken"


@pytest.mark.parametrize("settings", [{}, {"gpu": "optional"}, {"cuda": "none"}])
def test_an_installers_reboot_comes_before_any_pass(settings):
    pc = Pc([Card("8.6")], reboot_pending=True)
    assert verdict({}, pc, settings) == ("needs-reboot", ["reboot"])


@pytest.mark.parametrize(
    ("windows_driver", "libraries", "expected"),
    [
        ("581.80", {}, ("needs-visit", ["wsl-gpu"])),
        ("581.80", NO_CUDNN, ("broken", ["wsl-gpu", "cudnn"])),
        (None, {}, ("broken", ["driver"])),
    ],
)
def test_in_wsl_an_unseen_gpu_is_told_from_a_failed_install(windows_driver, libraries, expected):
    pc = Pc([Card("8.6")], windows_driver=windows_driver, in_wsl=True)
    assert verdict(NO_DRIVER, pc, libraries=libraries) == expected


@pytest.mark.parametrize(("adapters", "status"), [(1, "ready"), (0, "broken")])
def test_directml_needs_a_real_adapter_and_no_cuda(adapters, status):
    settings = {"target": "windows-native-tf210", "accelerator": "directml"}
    legs = {f"tensorflow {kind}": leg(changes={"version": "2.10.0"}) for kind in ("gpu", "cpu")}
    assert verdict(legs, Pc([], adapters=adapters), settings)[0] == status
