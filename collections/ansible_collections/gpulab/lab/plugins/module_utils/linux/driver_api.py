"""Asks the NVIDIA driver what it sees, from a child process that may crash or hang."""

from __future__ import annotations

import json
import os
import select
import signal
from dataclasses import dataclass, field

from ansible_collections.gpulab.lab.plugins.module_utils.checker.cuda_query import query

TIMEOUT = 60


@dataclass(frozen=True)
class DriverAnswer:
    """`version` is that of the installed libcuda, and is known even when it does not work."""

    error: str | None = None
    version: str | None = None
    capabilities: list[str] = field(default_factory=list)
    names: list[str] = field(default_factory=list)

    @property
    def works(self) -> bool:
        return bool(self.capabilities)


def ask_driver() -> DriverAnswer:
    reader, writer = os.pipe()
    child = os.fork()
    if child == 0:
        try:
            os.write(writer, json.dumps(query()).encode())
        finally:
            os._exit(0)
    os.close(writer)
    with os.fdopen(reader, "rb") as pipe:
        if not select.select([pipe], [], [], TIMEOUT)[0]:
            os.kill(child, signal.SIGKILL)  # not waited for: it may be stuck in the kernel
            return DriverAnswer(f"the driver did not answer within {TIMEOUT} s")
        answer = pipe.readline()
    os.waitpid(child, 0)
    return DriverAnswer(**json.loads(answer)) if answer else DriverAnswer("the driver crashed")
