"""The rungs on a student's path: JupyterLab, a cell in the kernel, the packages and TensorBoard."""

import os
import re
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Callable, Dict, Optional

from . import Data
from .children import Outcome, Python
from .failures import Failures
from .findings import RERUN

# Each process may load a framework, which takes about half a gigabyte of memory.
MOST_PROCESSES = 6
NO_SCREEN = re.compile(r"\bDISPLAY\b|(connect to|open|no) (the )?(X server|display)|X connection")


class StudentPath:
    """Runs these checks side by side. Only the cell may use a GPU.

    `excused` says whether a step's failure is no fault of this environment.
    """

    def __init__(
        self, env: Data, python: Python, failures: Failures, excused: Callable[[Outcome], bool]
    ) -> None:
        self.env, self.python, self.failures, self.excused = env, python, failures, excused
        self.report = failures.report
        # The notebook is the longest check, so it does not queue behind the others.
        self._notebook_pool = ThreadPoolExecutor(1)
        self._pool = ThreadPoolExecutor(min(os.cpu_count() or 1, MOST_PROCESSES))
        self._notebook: Optional["Future[Outcome]"] = None
        self._tensorboard: Optional["Future[Outcome]"] = None
        self._packages: Dict[str, "Future[Outcome]"] = {}
        self._cell: Data = {}

    def start_cpu_checks(self) -> None:
        """Does nothing the second time."""
        if self.env.get("tensorboard") and not self._tensorboard:
            self._tensorboard = self._pool.submit(self.python.server_step, "tensorboard")
        for package in self.env.get("packages", []):
            if package["name"] not in self._packages:
                started = self._pool.submit(self.python.step, "package", **package)
                self._packages[package["name"]] = started

    def start_notebook(
        self, framework: Optional[str], on_gpu: bool, visible: Optional[str]
    ) -> None:
        """Does nothing the second time."""
        if self.env.get("kernel") and not self._notebook:
            self._cell = {"name": framework, "on_gpu": on_gpu, "visible": visible}
            self._notebook = self._notebook_pool.submit(
                self.python.server_step,
                "jupyter",
                kernel_name=self.env["kernel"],
                library_folders=list(self.env.get("places", {}).values()),
                cell_arguments=self._cell,
            )

    def judge(self) -> None:
        """Waits for all that was started."""
        self._notebook_pool.shutdown()
        self._pool.shutdown()
        if self._notebook:
            self._judge_notebook(self._notebook.result())
        for name, started in self._packages.items():
            self._judge_package(name, started.result())
        if self._tensorboard:
            self._record("tensorboard", "TensorBoard does not start", self._tensorboard.result())

    def _judge_notebook(self, outcome: Outcome) -> None:
        if not outcome.results.get("served"):
            stopped = outcome._replace(error=outcome.error or "it gave no result")
            self._record("jupyter", "JupyterLab does not start", stopped)
            return
        self.report.record("jupyter", None, "")
        kernel, found = f"The Jupyter kernel {self.env['kernel']}", outcome.results
        if found.get("other_python"):
            evidence = f"{kernel} starts another Python: {found['other_python']}."
            self.report.record("kernel", evidence, RERUN)
            return
        if not found.get("cell_ran"):
            outcome = outcome._replace(error=outcome.error or "the cell gave no result")
        framework, on_gpu = self._cell["name"], self._cell["on_gpu"]
        more = {"framework": framework} if framework else {}
        where = " on the GPU" if on_gpu else ""
        self._record("kernel", f"{kernel} cannot run a cell{where}", outcome, on_gpu, **more)

    def _judge_package(self, name: str, outcome: Outcome) -> None:
        if outcome.error and NO_SCREEN.search(outcome.error):
            evidence = f"{name} was not tried, since it needs a screen: {outcome.error}"
            self.report.warn("package", evidence, "Import it while you are logged in at the PC.")
        elif outcome.results.get("loaded"):
            self._record("package", f"{name} loads, but does not work", outcome, package=name)
        else:
            self._record("package", f"{name} does not load", outcome, package=name)

    def _record(
        self, check: str, problem: str, outcome: Outcome, on_gpu: bool = False, **more: str
    ) -> None:
        if not self.excused(outcome):
            failure = outcome.error and f"{problem}: {outcome.error}"
            self.failures.record(check, failure, outcome, on_gpu, **more)
