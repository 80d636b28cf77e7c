"""The earlier name of user_files.py."""

from gpulab.hosts.user_files import *  # noqa: F403
