"""A cause shows the failing program's own error line, and gives advice only where it is known."""

import sys

import pytest
from standin_pc import PLACES, climbed, leg

from ansible_collections.gpulab.lab.plugins.module_utils.checker.children import Outcome, Python
from ansible_collections.gpulab.lab.plugins.module_utils.checker.findings import (
    stopped,
    task_result,
)
from ansible_collections.gpulab.lab.plugins.module_utils.checker.packages import import_names
from ansible_collections.gpulab.lab.plugins.module_utils.checker.steps import described

CUFFT = (
    "E0000 00:00:1.2 7 cuda_fft.cc:477] Unable to register cuFFT factory: Attempting to register "
    "factory for plugin cuFFT when one has already been registered"
)
SOLVER = (
    "F0000 00:00:1.2 7 cuda_solvers.cc:130] Check failed: Failed to create cuSolverDN instance."
)
GOODBYE = "class Pool:\n    def __del__(self): raise OSError('handle is closed')\npool = Pool()\n"
GRAPH_ERROR = (
    "Graph execution error:\n\nDetected at node conv2d defined at (most recent call last):\n"
    + '  File "/opt/keras/src/backend/tensorflow/trainer.py", line 60, in step\n    f(data)\n\n'
    * 30
    + "OOM when allocating tensor with shape[16,64]\n\t [[{{node conv2d}}]]\n"
)


def logs(*lines):
    return "import os, sys\n" + "".join(f"print({line!r}, file=sys.stderr)\n" for line in lines)


@pytest.mark.parametrize(
    ("script", "error"),
    [
        (GOODBYE + "raise KeyError('week1')", "exit status 1: KeyError: 'week1'"),
        ("import atexit; atexit.register(int, 'x'); 1 / 0", "exit status 1: ZeroDivisionError: division by zero"),
        ("raise ValueError('bad shape\\n\\nSee\\nthe manual')", "exit status 1: ValueError: bad shape See the manual"),
        (logs("no data set", CUFFT, "W0000 00:00:1.2 7 a.cc:1] bye") + "exit(3)", "exit status 3: no data set"),
        ("print('accuracy is too low'); exit(1)", "exit status 1: accuracy is too low"),
        (logs(SOLVER, "*** Check failure stack trace: ***", "  @ 0x7f", "  @ 0x8f") + "os.abort()", f"killed by signal 6: {SOLVER}"),
        (logs(CUFFT) + "os.abort()", "killed by signal 6"),
    ],
)  # fmt: skip
def test_a_programs_error_line_is_found_among_its_noise(tmp_path, script, error):
    assert Python([sys.executable], 60).run(["-c", script], str(tmp_path), {}).error == error


def test_the_stack_inside_a_frameworks_message_does_not_hide_the_error():
    assert described(RuntimeError(GRAPH_ERROR)) == (
        "RuntimeError: Graph execution error: OOM when allocating tensor with shape[16,64]"
    )


@pytest.mark.parametrize(
    "answer",
    [
        Outcome({}, "ImportError: odd", "the whole log"),
        leg(log="the whole log", changes={"0 xla": "odd"}),
    ],
)
def test_an_error_that_no_signature_knows_gets_no_advice(answer):
    (cause,) = climbed({"tensorflow gpu": answer})[0]["causes"]
    assert cause["fix"].startswith("The cause is unknown.")
    assert cause["log"] == "the whole log"


def test_site_yml_is_advised_for_a_library_only_where_it_can_help(tmp_path):
    def fix(found):
        places = PLACES | {"cuda": tmp_path}
        causes = climbed(libraries={"libcudart.so.12": found}, places=places)[0]["causes"]
        return causes[0]["fix"]

    elsewhere = {"path": "/usr/lib/libcudart.so.12"}
    assert fix(elsewhere).startswith("Run site.yml")
    assert fix({"error": "file too short"}).startswith("Run site.yml")
    (tmp_path / "libcudart.so.12").touch()
    assert "other copy" in fix(elsewhere)
    assert "site.yml" not in fix({"error": "failed to map segment from shared object"})


def test_every_environment_that_failed_is_in_the_tasks_message():
    reports = {name: stopped("broken", "launcher", f"{name} is gone.") for name in ("one", "two")}
    assert all(f"{name}: {name} is gone." in task_result(reports)["msg"] for name in reports)


@pytest.mark.parametrize(
    ("distribution", "files", "modules"),
    [
        ("pillow", "PIL/__init__.py PIL/Image.py pillow.libs/libjpeg-1.so.62", ["PIL"]),
        ("scikit-learn", "sklearn/__init__.py sklearn/svm/__init__.py ../../../bin/x.py", ["sklearn"]),
        ("protobuf", "google/protobuf/__init__.py google/_upb/_message.abi3.so", ["google.protobuf"]),
        ("common-protos", "google/api/http_pb2.py google/api/auth_pb2.py", ["google.api"]),
        ("matplotlib", "matplotlib/__init__.py pylab.py mpl_toolkits/a/__init__.py", ["matplotlib"]),
        ("pyyaml", "yaml/__init__.py _yaml/__init__.py tests/__init__.py docs/conf.py setup.py", ["yaml"]),
        ("ujson", "ujson.cp310-win_amd64.pyd", ["ujson"]),
        ("nvidia-cublas", "nvidia/cu13/lib/libcublas.so.13 nvidia/cu13/lib/libnvblas.so", []),
        ("types-six", "six-stubs/__init__.pyi", []),
    ],
)  # fmt: skip
def test_import_names_come_from_the_distributions_own_files(distribution, files, modules):
    assert list(import_names(distribution, files.split())) == modules
