"""The stand-in WSL behind standins/windows/wsl.c: python -m rig.wsl_service PORT HOST_FOLDER

As the real one: distributions belong to an account; its own words are UTF-16 unless WSL_UTF8 is 1,
and are not English; its errors go to standard output with exit code -1; --list fails when empty.
It hides an unfinished import unless --all is given, and from version 2.8 on it cancels an
--unregister without --force. The real release that began to do so is not known. It rejects what gpulab has no business calling, --shutdown among them.
"""

import contextlib
import json
import os
import shutil
import signal
import socketserver
import struct
import subprocess
import sys
import threading
from pathlib import Path, PureWindowsPath
from typing import IO

from gpulab.versions import numbers
from rig.wsl_distribution import Distribution

SEARCH_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin:/usr/lib/wsl/lib"
DISTRIBUTIONS: dict[Path, Distribution] = {}
# Lies in a distribution's folder from the start of its import to the end.
INSTALLING = "installing"
# The stream that tells the client to pass its input on.
STARTED = 3
IMPORTING: set[Path] = set()


class WslError(Exception):
    """With WSL's code for it."""


class Call(socketserver.StreamRequestHandler):
    def handle(self) -> None:
        (size,) = struct.unpack("<i", self.rfile.read(4))
        words = self.rfile.read(size).decode("utf-16-le").split("\0")[:-1]
        split = words.index("")
        self.variables = dict(word.partition("=")[::2] for word in words[:split])
        self.sending = threading.Lock()
        self.host = Path(sys.argv[2])
        self.drive = self.host / "prefix/drive_c"
        self.pc = json.loads((self.drive / "rig/pc.json").read_text())
        self.account = self.host / "wsl" / self.variables["USERNAME"]
        arguments = words[split + 1 :]
        with (self.host / "wsl.jsonl").open("a") as log:
            print(json.dumps({"account": self.account.name, "arguments": arguments}), file=log)
        try:
            status = self.act(arguments)
        except WslError as error:
            self.say(f"Ein Fehler ist aufgetreten.\r\nFehlercode: Wsl/Service/{error}")
            status = -1
        with contextlib.suppress(OSError):
            self.wfile.write(struct.pack("<2i", 0, status))
            self.rfile.read()  # closing with input unread would lose the answer

    def act(self, arguments: list[str]) -> int:
        registered = sorted(folder.name for folder in self.account.glob("*"))
        names = [name for name in registered if self.state(name) != "Installing"]
        confirms = numbers(self.pc["wsl"]) >= (2, 8)
        match arguments:
            case ["--help"]:
                self.say("    --terminate, -t <Distro>", "        Beendet die Distribution.", "")
                self.say("    --unregister <Distro>", "        Hebt die Registrierung auf.", "")
                if confirms:
                    self.say("        Optionen:", "            --force", "")
                self.say("    --shutdown", "        Optionen:", "            --force")
                return -1
            case ["--version"]:
                self.say(f"WSL-Version: {self.pc['wsl']}\r\nKernelversion: 6.6.87.2-1")
            case _ if not self.pc.get("platform_ready"):
                raise WslError("WSL_E_WSL_OPTIONAL_COMPONENT_REQUIRED")
            case ["--list"] | ["--list", "--all", "--verbose"] if not registered:
                raise WslError("WSL_E_DEFAULT_DISTRO_NOT_FOUND")
            case ["--list"] | ["--list", "--quiet"]:
                self.say(*names)
            case ["--list", "--all", "--quiet"]:
                self.say(*registered)
            case ["--list", "--all", "--verbose"]:
                self.say(f"  {'NAME':20}{'STATE':16}VERSION")
                for number, name in enumerate(registered):
                    self.say(f"{' ' if number else '*'} {name:20}{self.state(name):16}2")
            case ["--list", "--running", "--quiet"]:
                self.say(*(name for name in names if self.find(name).running))
            case _ if self.pc.get("hypervisor") is False:
                raise WslError("CreateVm/HCS/HCS_E_HYPERV_NOT_INSTALLED")
            case ["--import", name, location, image, "--version", "2"]:
                self.register(name, self.path(location), self.path(image))
            case ["--export", name, image]:
                self.find(name).stop()
                _tar("--create", self.path(image), self.find(name).root, ".")
            case ["--terminate", name]:
                self.find(name).stop()
            case ["--unregister", _] if confirms:
                self.say("Der Vorgang wurde abgebrochen.")
            case ["--unregister", name, *force] if force == (["--force"] if confirms else []):
                self.unregister(name)
            case ["--distribution", name, *rest] if "--exec" in rest:
                split = rest.index("--exec")
                options = dict(zip(rest[:split:2], rest[1:split:2], strict=True))
                if options.keys() - {"--user", "--cd"}:
                    raise WslError("E_INVALIDARG")
                return self.execute(self.find(name), options, rest[split + 1 :])
            case _:
                raise WslError("E_INVALIDARG")
        return 0

    def find(self, name: str) -> Distribution:
        folder = self.account / name
        if not folder.is_dir():
            raise WslError("WSL_E_DISTRO_NOT_FOUND")
        return DISTRIBUTIONS.setdefault(folder, Distribution(folder))

    def state(self, name: str) -> str:
        if (self.account / name / INSTALLING).exists():
            return "Installing"
        return "Running" if self.find(name).running else "Stopped"

    def unregister(self, name: str) -> None:
        if self.account / name in IMPORTING:
            raise WslError("E_ILLEGAL_STATE_CHANGE")
        self.find(name).stop()
        Path((self.account / name / "disk").read_text()).unlink()
        shutil.rmtree(self.account / name)

    def path(self, text: str) -> Path:
        """Windows ignores case."""
        path = self.drive
        for part in PureWindowsPath(text).parts[1:]:
            same = (entry for entry in path.glob("*") if entry.name.lower() == part.lower())
            path = next(same, path / part)
        return path

    def register(self, name: str, location: Path, image: Path) -> None:
        if not location.parent.is_dir() or not image.is_file():
            raise WslError("ERROR_PATH_NOT_FOUND")
        if (self.account / name).exists() or (location / "ext4.vhdx").exists():
            raise WslError("ERROR_ALREADY_EXISTS")
        folder = self.account / name
        (folder / "root").mkdir(parents=True)
        (folder / INSTALLING).touch()
        location.mkdir(exist_ok=True)
        (location / "ext4.vhdx").write_text("stand-in")
        (folder / "disk").write_text(str(location / "ext4.vhdx"))
        self.say("Der Import wird ausgeführt.")
        IMPORTING.add(folder)
        try:
            _tar("--extract", image, self.find(name).root)
        finally:
            IMPORTING.remove(folder)
        (folder / INSTALLING).unlink()

    def execute(self, distribution: Distribution, options: dict[str, str], argv: list[str]) -> int:
        shown = self.pc.get("driver") and not self.pc.get("gpu_hidden")
        with distribution.entered(self.drive, self.host / "wsl-lib" if shown else None) as enter:
            user = options.get("--user", distribution.default_user)
            lines = (distribution.root / "etc/passwd").read_text().splitlines()
            entry = next((line.split(":") for line in lines if line.startswith(f"{user}:")), None)
            if not entry:
                raise WslError("WSL_E_USER_NOT_FOUND")
            folder = options.get("--cd", "/")
            if not folder.startswith("/"):
                folder = f"/mnt/c/{self.path(folder).relative_to(self.drive)}"
            shared = self.variables.get("WSLENV", "").split(":")
            variables = {name: self.variables[name] for name in shared if name in self.variables}
            variables |= {"HOME": entry[5], "USER": user, "PATH": SEARCH_PATH, "LANG": "C.UTF-8"}
            inside = [f"--userspec={entry[2]}:{entry[3]}", str(distribution.root)]
            command = [*enter, *inside, "env", f"--chdir={folder}", *argv]
            return self.relay(command, variables)

    def relay(self, command: list[str], variables: dict[str, str]) -> int:
        pipe = subprocess.PIPE
        child = subprocess.Popen(command, env=variables, stdin=pipe, stdout=pipe, stderr=pipe)
        self.send(STARTED, b"")
        threading.Thread(target=self.pass_input, args=[child.stdin], daemon=True).start()
        errors = threading.Thread(target=self.pass_output, args=[2, child.stderr])
        errors.start()
        self.pass_output(1, child.stdout)
        errors.join()
        return child.wait() % 256

    def pass_input(self, pipe: IO[bytes]) -> None:
        with contextlib.suppress(OSError, ValueError), pipe:
            while chunk := self.rfile.read1():
                pipe.write(chunk)
                pipe.flush()

    def pass_output(self, stream: int, pipe: IO[bytes] | None) -> None:
        while pipe and (chunk := os.read(pipe.fileno(), 1 << 16)):
            self.send(stream, chunk)

    def say(self, *lines: str) -> None:
        encoding = "utf-8" if self.variables.get("WSL_UTF8") == "1" else "utf-16-le"
        self.send(1, "".join(line + "\r\n" for line in lines).encode(encoding))

    def send(self, stream: int, data: bytes) -> None:
        with self.sending, contextlib.suppress(OSError):
            self.wfile.write(struct.pack("<2i", stream, len(data)) + data)


def _tar(mode: str, archive: Path, root: Path, *members: str) -> None:
    command = ["tar", mode, "--numeric-owner", "--file", archive, "--directory", root, *members]
    if subprocess.run(command).returncode:
        raise WslError("WSL_E_IMPORT_FAILED" if mode == "--extract" else "WSL_E_EXPORT_FAILED")


def _end(*_: object) -> None:
    for distribution in DISTRIBUTIONS.values():
        distribution.stop()
    os._exit(0)


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, _end)
    socketserver.ThreadingTCPServer(("127.0.0.1", int(sys.argv[1])), Call).serve_forever()
