"""The rungs in one framework: it imports, lists each GPU, computes right, and is timed."""

import re
from typing import List, Optional

from . import Data
from .children import Outcome, Python
from .failures import Failures
from .findings import RERUN
from .memory import is_shortage
from .wording import TITLES

CHECKS = {
    "elementwise": "an element-wise function",
    "matmul": "a matrix product",
    "convolution": "a convolution",
    "training": "a training step",
    "xla": "a function compiled by XLA",
}


def run_leg(python: Python, benchmark: Data, **arguments: object) -> Outcome:
    """After a crash, a new process takes up the checks that are left, unless it crashes alike."""
    results: Data = {}
    log, last = "", None
    while True:
        outcome = python.step("framework", skip=list(results), benchmark=benchmark, **arguments)
        results.update(outcome.results)
        log += outcome.log
        running = outcome.results.get("running")
        if outcome.error and running:
            results[running] = outcome.error
        ending = re.sub(r"\d", "", outcome.error or "")
        if not outcome.error or not running or outcome.hung or ending == last:
            return outcome._replace(results=results, log=log)
        benchmark, last = {}, ending


class Leg:
    """One framework on the GPUs, or on the CPU. Only a positive result passes."""

    def __init__(
        self, failures: Failures, env: Data, name: str, kind: str, outcome: Outcome
    ) -> None:
        self.failures, self.report = failures, failures.report
        self.env, self.name, self.kind, self.outcome = env, name, kind, outcome
        self.title, self.found = TITLES[name], outcome.results
        self.stopped = outcome.error or "it gave no result"

    def _record(self, check: str, failure: Optional[str]) -> bool:
        on_gpu = self.kind == "gpu"
        return self.failures.record(check, failure, self.outcome, on_gpu, framework=self.name)

    def imports(self) -> bool:
        version, wanted = self.found.get("version"), self.env["tensorflow"]
        if not version:
            failure = f"{self.title} does not import: {self.stopped}"
            if wanted and self.stopped.endswith(f"No module named '{self.name}'"):
                return self.report.record(self.name, failure, RERUN, framework=self.name)
            return self._record(self.name, failure)
        self.report.frameworks.setdefault(self.name, {"version": version, "benchmark": {}})
        wrong = None
        if self.name == "tensorflow":
            self.report.tensorflow = version
            if wanted and version.partition(".post")[0] != wanted.partition(".post")[0]:
                wrong = f"TensorFlow is {version}, not {wanted}."
        self.report.record(self.name, wrong, RERUN, framework=self.name)
        return True

    @property
    def is_cpu_build(self) -> bool:
        return self.found.get("gpu_build") is False and self.found.get("devices") == []

    def lists(self, expected: int) -> bool:
        listed: List[str] = self.found.get("devices", [])
        self.report.gpus = self.report.gpus or listed
        failure = None
        if self.is_cpu_build and self.env["cuda_source"] != "none":
            failure = f"{self.title} lists no GPU. Built with CUDA: False."
        elif len(listed) < expected:
            count = f"{len(listed)} of {expected} GPUs" if listed else "no GPU"
            failure = f"{self.title} lists {count}" + (
                "." if "devices" in self.found else f": {self.stopped}"
            )
        self._record("gpu-listed", failure)
        return bool(listed)

    def computes(self) -> bool:
        """Checks that never ran are not reported, and do not pass."""
        devices, checks = self.found.get("devices", []), self.found.get("checks", [])
        passes = []
        for index in range(len(devices)):
            where = "the CPU" if self.kind == "cpu" else f"GPU {index}"
            for check in (check for check in checks if f"{index} {check}" in self.found):
                error = self.found[f"{index} {check}"]
                failure = error and f"{self.title} fails at {CHECKS[check]} on {where}: {error}"
                passes.append(self._record(f"{self.kind}-{check}", failure))
        if all(passes) and (not passes or len(passes) < len(devices) * len(checks)):
            failure = f"{self.title} cannot compute on the {self.kind.upper()}: {self.stopped}"
            return self._record(f"{self.kind}-compute", failure)
        return all(passes)

    def is_timed(self, kinds: List[str]) -> None:
        for kind in kinds:
            check, where = f"{kind}-benchmark", f"on the {kind.upper()}"
            vgg16, tflops = (self.found.get(f"{kind} {name}") for name in ("vgg16", "tflops"))
            if tflops:
                figures = {**(vgg16 or {}), "tflops": tflops}
                self.report.frameworks[self.name]["benchmark"][kind] = figures
            if f"{kind} vgg16" not in self.found:
                failure = f"{self.title}'s benchmark fails {where}: {self.stopped}"
                low = any(gpu.memory and gpu.memory.is_low for gpu in self.failures.gpus)
                if is_shortage(failure, self.outcome.log, low):
                    self.report.warn(check, failure, "It needs about 2 GB of memory.")
                else:
                    self._record(check, failure)
                return
            self._record(check, None)
            if not vgg16:
                evidence = f"VGG16 was not timed with {self.title} {where}."
                self.report.warn(check, evidence, "Install Keras 3 beside it.")
