"""The command `gpulab`."""

from gpulab.earlier_names import moved_to

__getattr__ = moved_to(app="gpulab.cli.commands", main="gpulab.cli.commands")
