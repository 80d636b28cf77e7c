"""Starts one of the environment's web servers on the loopback address, and asks it for pages."""

import http.client
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import time
from contextlib import suppress
from typing import Callable, Dict, List, Optional, TypeVar

from . import Fault
from .children import end_tree, ending
from .damage import require_readable
from .evidence import error_line
from .findings import RERUN

HOST = "127.0.0.1"
POLL_SECONDS, STOP_SECONDS = 0.05, 10
Found = TypeVar("Found")


def command_path(name: str) -> str:
    """The environment's own command. One of the same name elsewhere on PATH would prove nothing."""
    folder = sysconfig.get_path("scripts")
    require_readable(os.path.join(folder, name))
    found = shutil.which(name, path=folder)
    if not found:
        raise Fault(f"{folder} has no command {name} that can be run", RERUN)
    return found


class Server:
    """It has `seconds` for all that is asked of it. Its output goes to our own log at the end."""

    def __init__(self, command: List[str], variables: Dict[str, str], seconds: float) -> None:
        self.seconds, self.deadline = seconds, time.monotonic() + seconds
        self.port = 0
        self.headers: Dict[str, str] = {}
        handle, self._log_file = tempfile.mkstemp()
        self.process = subprocess.Popen(
            command,
            env={**os.environ, **variables, "PYTHONUNBUFFERED": "1"},
            stdin=subprocess.DEVNULL,
            stdout=handle,
            stderr=handle,
        )
        os.close(handle)

    def log(self) -> str:
        with open(self._log_file, encoding="utf-8", errors="replace") as file:
            return re.sub(r"token=\w+", "token=...", file.read())

    def stop(self) -> None:
        print(self.log(), file=sys.stderr)
        if self.process.poll() is None:
            if sys.platform == "win32":  # there a command is a small program that starts Python
                end_tree(self.process.pid)
            self.process.kill()
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(STOP_SECONDS)

    def require_running(self, awaited: str) -> None:
        status = self.process.poll()
        if status is not None:
            raise Fault(ending(status, self.log()))
        if time.monotonic() > self.deadline:
            raise Fault(f"waited {self.seconds:g} s for {awaited}")

    def wait_for(self, awaited: str, look: Callable[[], Optional[Found]]) -> Found:
        while True:
            found = look()
            if found:
                return found
            self.require_running(awaited)
            time.sleep(POLL_SECONDS)

    def ask(self, method: str, path: str, body: str = "", seconds: Optional[float] = None) -> str:
        """By http.client, which knows no proxy."""
        limit = seconds or max(self.deadline - time.monotonic(), POLL_SECONDS)
        connection = http.client.HTTPConnection(HOST, self.port, timeout=limit)
        try:
            connection.request(method, path, body or None, self.headers)
            answer = connection.getresponse()
            text = answer.read().decode(errors="replace")
        except (OSError, http.client.HTTPException) as error:
            self.require_running(f"an answer to {path}")
            raise Fault(f"no answer to {path}: {error}") from None
        finally:
            connection.close()
        if answer.status >= 300:
            error_in_log = error_line(self.log()) if answer.status >= 500 else ""
            raise Fault(
                f"{path} gives HTTP {answer.status} {answer.reason}. {error_in_log}".strip()
            )
        return text


def tensorboard(seconds: float) -> None:
    """TensorBoard has no password. It is given an empty folder, so it has nothing to show."""
    arguments = ["--logdir", tempfile.mkdtemp(), "--host", HOST, "--port", "0"]
    server = Server([command_path("tensorboard"), *arguments], {}, seconds)
    try:
        address = server.wait_for(
            "its address", lambda: re.search(r"TensorBoard .* at http://\S+:(\d+)\D", server.log())
        )
        server.port = int(address.group(1))
        if "tensorboard" not in server.ask("GET", "/").lower():
            raise Fault("its page is not TensorBoard's")
    finally:
        server.stop()
