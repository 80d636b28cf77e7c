"""Does what a student's browser does: gets JupyterLab's page, starts a kernel and runs a cell."""

import html
import json
import os
import re
import secrets
import socket
import sys
import tempfile
import uuid
from contextlib import suppress
from pathlib import Path
from typing import Any, List, Optional

from . import Data, Fault
from .damage import require_readable
from .evidence import error_line, own_words
from .findings import RERUN
from .libraries import search_path_without
from .servers import HOST, POLL_SECONDS, STOP_SECONDS, Server, command_path

# The server logs this when a kernel has died. It tells the browser only once that is connected.
RESTART = re.compile(r"KernelRestarter: restart")


class JupyterLab(Server):
    """`library_folders` are taken off its search path, so that a kernel has to bring them itself."""

    def __init__(self, seconds: float, library_folders: List[str]) -> None:
        command_path("jupyter-lab")
        self._folder, token = Path(tempfile.mkdtemp()), secrets.token_hex(24)
        folders = {name: self._folder / name for name in ("config", "data", "runtime", "notebooks")}
        for folder in folders.values():
            folder.mkdir()
        _write_token(folders["config"], token)
        variables = {
            "JUPYTER_CONFIG_DIR": str(folders["config"]),
            "JUPYTER_DATA_DIR": str(folders["data"]),
            "JUPYTER_RUNTIME_DIR": str(folders["runtime"]),
            "JUPYTER_TOKEN": token,
            **search_path_without(library_folders),
        }
        command = [command_path("jupyter"), "lab", "--no-browser", "--allow-root"]
        command += [f"--ip={HOST}", f"--port={_free_port()}"]
        command += [f"--notebook-dir={folders['notebooks']}"]
        super().__init__(command, variables, seconds)
        self.headers = {"Authorization": f"token {token}"}
        self._base = "/"
        self._kernel: Optional[str] = None

    def open_page(self) -> None:
        # The server takes another port if ours was taken meanwhile.
        about = self.wait_for("the server to listen", self._about)
        self.port, self._base = about["port"], about["base_url"]
        self.wait_for("the server to listen", self._listens)
        page = self.ask("GET", f"{self._base}lab")
        script = re.search(r'<script[^>]* src="(/[^"]*/main[^"]*)"', page)
        if "jupyter-config-data" not in page or not script:
            words = own_words(re.sub(r"(?s)<(style|script).*?</\1>|<[^>]*>", " ", page))
            raise Fault(f"its page is not JupyterLab's: {words}")
        self.ask("GET", html.unescape(script.group(1)))

    def _about(self) -> Optional[Data]:
        """The file that the server writes about itself: jpserver-PID.json, or nbserver-PID.json."""
        for file in self._folder.glob("runtime/*server-*.json"):
            with suppress(ValueError):  # it is still being written
                return dict(json.loads(file.read_text(encoding="utf-8")))
        return None

    def _listens(self) -> bool:
        with socket.socket() as probe:
            probe.settimeout(STOP_SECONDS)
            return probe.connect_ex((HOST, self.port)) == 0

    def run_cell(self, kernel: str, code: str) -> str:
        """Returns what the cell printed."""
        from tornado.ioloop import IOLoop  # the server is built on it

        known = json.loads(self.ask("GET", f"{self._base}api/kernelspecs"))["kernelspecs"]
        if kernel not in known:
            _explain_missing(kernel)
        require_readable(known[kernel]["spec"]["argv"][0])
        started = self.ask("POST", f"{self._base}api/kernels", json.dumps({"name": kernel}))
        self._kernel = f"{self._base}api/kernels/{json.loads(started)['id']}"
        return str(IOLoop().run_sync(lambda: self._converse(code)))

    async def _converse(self, code: str) -> str:
        from tornado.httpclient import HTTPRequest
        from tornado.websocket import websocket_connect

        session = uuid.uuid4().hex
        url = f"ws://{HOST}:{self.port}{self._kernel}/channels?session_id={session}"
        request = HTTPRequest(url, headers=self.headers, request_timeout=self.seconds)
        channel = await self._result(websocket_connect(request), "the kernel to start")

        def send(kind: str, content: Data) -> str:
            header = {"msg_id": uuid.uuid4().hex, "msg_type": kind, "session": session}
            header.update(username="", version="5.2")
            empty: Data = {"parent_header": {}, "metadata": {}}
            channel.write_message(
                json.dumps({"channel": "shell", "header": header, "content": content, **empty})
            )
            return header["msg_id"]

        async def receive(request_id: str, awaited: str) -> Data:
            while True:
                text = await self._result(channel.read_message(), awaited)
                if text is None:
                    raise Fault(f"the server closed the connection. {error_line(self.log())}")
                message: Data = json.loads(text)
                if message["parent_header"].get("msg_id") == request_id:
                    return message

        # Output is lost until its channel is connected, so ask until something arrives on that.
        while True:
            answer = await receive(send("kernel_info_request", {}), "the kernel to start")
            if answer["channel"] == "iopub":
                break
        cell = send("execute_request", {"code": code, "silent": False, "allow_stdin": False})
        printed = ""
        while True:
            message = await receive(cell, "the cell to finish")
            kind, content = message["header"]["msg_type"], message["content"]
            if kind == "stream" and content["name"] == "stdout":
                printed += content["text"]
            elif kind == "stream":
                sys.stderr.write(content["text"])
            elif kind == "error":
                print("\n".join(content["traceback"]), file=sys.stderr)
                raise Fault(f"{content['ename']}: {own_words(content['evalue'])}")
            elif kind == "status" and content["execution_state"] == "idle":
                return printed

    async def _result(self, pending: Any, awaited: str) -> Any:
        """Waits for it only while the server and the kernel live."""
        from tornado import gen

        future = gen.convert_yielded(pending)
        while not future.done():
            self.require_running(awaited)
            log = self.log()
            death = RESTART.search(log)
            if death:
                # The kernel writes to the server's log.
                last_words = log[: death.start()].rpartition("\n")[0]
                since_start = re.split(r"Kernel started.*", last_words)[-1]
                raise Fault(f"the kernel died: {error_line(since_start)}".rstrip(": "))
            await gen.sleep(POLL_SECONDS)
        return future.result()

    def stop(self) -> None:
        """The kernel has a session of its own, so only the server can end it."""
        if self._kernel:
            with suppress(Fault):
                self.ask("DELETE", self._kernel, seconds=STOP_SECONDS)
        super().stop()


def _write_token(folder: Path, token: str) -> None:
    """A token in the PC's own settings, even an empty one, would count before JUPYTER_TOKEN."""
    classes = {"server": ["ServerApp", "IdentityProvider"], "notebook": ["NotebookApp"]}
    for program, names in classes.items():
        settings = {name: {"token": token} for name in names}
        (folder / f"jupyter_{program}_config.json").write_text(json.dumps(settings))


def _free_port() -> int:
    with socket.socket() as listener:
        listener.bind((HOST, 0))
        return int(listener.getsockname()[1])


def _explain_missing(kernel: str) -> None:
    from jupyter_core.paths import jupyter_path

    for folder in jupyter_path("kernels"):
        require_readable(os.path.join(folder, kernel, "kernel.json"))
    raise Fault("JupyterLab does not list it", RERUN)
