"""Every TensorFlow series from the real index, installed for the CPU and verified: make test-catalog.

Each case leaves its row in build/catalog/, and build/catalog.md is the table of all rows there.
"""

import ctypes.util
import json
import shutil
import subprocess

import pytest

from gpulab.catalog import catalog
from gpulab.labfile import spec
from gpulab.lock.format import read_locks
from support import REPOSITORY, tool, write_lab

pytestmark = pytest.mark.catalog

SERIES = [release.series for release in catalog().tensorflow]
COMPANIONS = [
    "tensorflow-datasets",
    "tensorflow-hub",
    "tensorflow-probability",
    "transformers",
    "opencv-python",
    "tf-keras",
]
WITH_COMPANIONS = ["2.10", "2.15", "2.19", SERIES[-1]]
REFUSED = {"2.10": ["tf-keras"]}
CASES = {series: (series, []) for series in SERIES} | {
    f"{series}-companions": (series, [n for n in COMPANIONS if n not in REFUSED.get(series, [])])
    for series in WITH_COMPANIONS
}
ROWS = REPOSITORY / "build/catalog"
COLUMNS = ["Case", "TensorFlow", "Python", "JupyterLab", "TensorBoard", "Packages", "Result"]


@pytest.fixture
def row(request, lab):
    """The case's row of the table. Its result is `failed` until the test says otherwise."""
    case = request.node.callspec.params["case"]
    row = {"Case": case, "Result": "failed"}
    yield row
    shutil.rmtree(lab / "build", ignore_errors=True)
    ROWS.mkdir(parents=True, exist_ok=True)
    (ROWS / f"{case}.json").write_text(json.dumps(row))
    paths = [ROWS / f"{name}.json" for name in CASES]
    rows = [json.loads(path.read_text()) for path in paths if path.exists()]
    lines = [COLUMNS, ["---"] * len(COLUMNS), *([r.get(c, "") for c in COLUMNS] for r in rows)]
    ROWS.with_suffix(".md").write_text("".join(f"| {' | '.join(line)} |\n" for line in lines))


def missing_system_packages(packages):
    """A user's install cannot bring them."""
    known = map(catalog().package, packages)
    return {
        provider
        for package in known
        for library, provider in package.system_libraries.items()
        if not ctypes.util.find_library(library.removeprefix("lib").partition(".so")[0])
    }


def disk_use(folder):
    return int(subprocess.check_output(["du", "--summarize", "--block-size=1", folder]).split()[0])


@pytest.mark.parametrize("case", CASES)
def test_it_installs_and_passes_verify(lab, row, case):
    series, packages = CASES[case]
    missing = missing_system_packages(packages)
    assert not missing, f"First run: sudo apt-get install {' '.join(sorted(missing))}"
    here = {"hosts": "localhost", "scope": "user", "prefix": "build/env", "cuda": "none"}
    if packages:
        here["smoke_test"] = "course.py"
        shutil.copy(REPOSITORY / "tests/companions_course.py", lab / "course.py")
    write_lab(lab, course=here | {"tensorflow": series, "packages": packages})
    run = tool("gpulab", "generate", cwd=lab)
    assert (run.returncode, "warning:" in run.stdout) == (0, False), run.stdout

    lock = read_locks(spec.load(lab))["course"]
    versions = {package.name: package.version for package in lock.packages}
    row |= {
        "TensorFlow": lock.tensorflow,
        "Python": lock.python,
        "JupyterLab": versions["jupyterlab"],
        "TensorBoard": versions["tensorboard"],
        "Packages": ", ".join(f"{name} {versions[name]}" for name in packages),
    }
    options = ["-i", "lab", "-e", "verify_benchmark=none"]
    no_compiler = {"CC": "false", "CXX": "false"}
    run = tool("ansible-playbook", "site.yml", *options, cwd=lab, variables=no_compiler)
    assert run.returncode == 0, run.stdout

    host = json.loads((lab / "reports/hosts/localhost.json").read_text())
    report = host["environments"]["course"]
    assert (report["status"], report["warnings"]) == ("cpu-only", [])
    assert set(report["passed"]) >= {"jupyter", "kernel", "tensorboard", "cpu-training"}
    assert ({"package", "smoke-test"} <= set(report["passed"])) == bool(packages)

    [build] = (lab / "build/env/builds").glob("course-*")
    expected, used = sum(package.installed_bytes for package in lock.packages), disk_use(build)
    assert expected == pytest.approx(used, rel=0.1)
    row |= {"Result": "passed", "expected_bytes": expected, "used_bytes": used}


@pytest.mark.parametrize(
    ("series", "package"), [(series, name) for series in REFUSED for name in REFUSED[series]]
)
def test_companions_that_cannot_work_are_refused(gpulab, lab, series, package):
    write_lab(lab, course={"cuda": "none", "tensorflow": series, "packages": [package]})
    message = gpulab.refuses("lock", lab)
    assert package in message
    assert "cannot work: " in message
