"""From what an environment asks for to a stack of versions that fit together."""

from gpulab.earlier_names import moved_to

__getattr__ = moved_to(
    resolve="gpulab.resolve.environment",
    driver_runfiles="gpulab.resolve.drivers",
    windows_drivers="gpulab.resolve.drivers",
)
