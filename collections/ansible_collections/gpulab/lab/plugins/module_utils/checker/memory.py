"""When a GPU has too little free memory, and how the frameworks say so."""

import io
import re
from typing import NamedTuple

from . import numbers
from .logs import diagnose

GB, MIB = 10**9, 2**20
# What a small script's model and data take.
SCRIPT_BYTES = 1.2 * GB
# What TensorFlow leaves free for cuBLAS, cuDNN and cuSOLVER, by the first number of the card's
# compute capability: MinSystemMemory in its gpu_device.cc. Other frameworks use those libraries too.
RESERVE_BYTES = {6: 500 * MIB, 7: 1050 * MIB, 8: 1536 * MIB, 9: 1800 * MIB}
# A desktop and the checker's own CUDA context take less than both of these.
DESKTOP_BYTES, DESKTOP_SHARE = 1.5 * GB, 0.75

NO_MEMORY = re.compile(
    r"out.?of.?memory|resource.?exhausted|\bOOM\b|ALLOC_FAILED|Dst tensor is not initialized", re.I
)
# A CUDA library that finds no room says only that it failed. It says the same for other faults.
LIBRARY_FAILED = re.compile(
    r"failed to create cu(solver|blas|fft|sparse)|could not create cudnn handle|solverDnCreate"
    r"|CU(BLAS|DNN|SOLVER)_STATUS_(NOT_INITIALIZED|INTERNAL_ERROR)|cuSolver internal error"
    r"|(DNN library|BLAS support) initialization failed|failed to initialize BLAS support"
    r"|failed to get convolution algorithm|no algorithm worked|Blas \w+ launch failed"
    r"|without BLAS support|no BLAS support for stream",
    re.I,
)
# Those other faults, as the signatures name them.
LIBRARY_FAULTS = {
    "cuda-libs-not-found",
    "cuda-packages-mixed",
    "cuda-version-mismatch",
    "cudnn-missing",
    "cudnn-too-new-for-gpu",
    "cudnn-version-mismatch",
    "driver-too-old",
    "gpu-too-new",
    "gpu-too-old",
    "jax-cuda-library",
    "jax-cuda-too-old",
    "zlibwapi-missing",
}


class Memory(NamedTuple):
    """One GPU's, in bytes, while the checker holds only a CUDA context on it."""

    free: int
    total: int
    capability: str

    @property
    def needed(self) -> float:
        generation = min(max(numbers(self.capability)[0], min(RESERVE_BYTES)), max(RESERVE_BYTES))
        return SCRIPT_BYTES + RESERVE_BYTES[generation]

    @property
    def is_shared(self) -> bool:
        """Whether another job is on the card."""
        return self.total - self.free > min(DESKTOP_BYTES, DESKTOP_SHARE * self.total)

    @property
    def is_taken(self) -> bool:
        """Whether that job leaves too little. A small card is never taken for being small."""
        return self.is_shared and self.free < min(self.needed, self.total / 2)

    @property
    def is_low(self) -> bool:
        return self.free < max(self.needed, self.total / 10)

    def __str__(self) -> str:
        return f"{self.free / GB:.1f} of {self.total / GB:.1f} GB are free"


def may_be_shortage(error: str) -> bool:
    return bool(NO_MEMORY.search(error) or LIBRARY_FAILED.search(error))


def is_shortage(error: str, log: str, memory_is_low: bool) -> bool:
    """Whether the memory ran out. A library's failure needs the log or the card to confirm that."""
    if NO_MEMORY.search(error):
        return True
    if not LIBRARY_FAILED.search(error):
        return False
    causes = diagnose(io.BytesIO(f"{error}\n{log}".encode(errors="replace")))["causes"]
    if any(cause["certain"] and cause["id"] in LIBRARY_FAULTS for cause in causes):
        return False
    return memory_is_low or bool(NO_MEMORY.search(log))
