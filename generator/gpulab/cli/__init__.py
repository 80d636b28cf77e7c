"""The command `gpulab`."""

from gpulab.earlier_names import moved_to

_NAMES = "app main init guide resolve lock generate fetch doctor report"
__getattr__ = moved_to(**dict.fromkeys(_NAMES.split(), "gpulab.cli.commands"))
