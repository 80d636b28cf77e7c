"""OpenSSH's record of host keys. ssh-keygen reads it, as it knows hashed names and patterns."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path

import paramiko

from ansible_collections.gpulab.lab.plugins.module_utils.linux import files
from gpulab.hosts.contact import RERUN, Problem
from gpulab.hosts.keys import PublicKey
from gpulab.hosts.ssh_config import Settings, openssh

# ssh-keygen puts a comment with the line's number before each line that it finds.
FOUND = re.compile(
    r"(?m)^# Host .* found: line (\d+).*\n"
    r"[ \t]*(@\S+\s+)?[^#\s]\S*[ \t]+(\S+)[ \t]+((?:[A-Za-z0-9+/=]{4})+)(?!\S)"
)


@dataclass(frozen=True)
class Entry:
    file: Path
    key: PublicKey
    # Empty, @revoked or @cert-authority.
    marker: str
    line: int = field(default=0, compare=False)


def find(settings: Settings) -> list[Entry]:
    return [
        Entry(file, PublicKey(kind, key), marker.strip(), int(line))
        for file in filter(os.path.isfile, [*settings.user_files, *settings.global_files])
        for line, marker, kind, key in FOUND.findall(
            openssh("ssh-keygen", "-F", settings.alias, "-f", file).stdout
        )
    ]


def record(settings: Settings, key: PublicKey) -> None:
    """Put this key in place of the host's others. A file that loses a key is kept as FILE.old."""
    entries = [entry for entry in find(settings) if not entry.marker]
    if any(entry.key == key for entry in entries):
        return
    if not settings.user_files or str(settings.user_files[0]) == os.devnull:
        cause = "ssh is set to keep no host keys for it."
        raise Problem("bad-settings", cause, "Remove its UserKnownHostsFile option.")
    name = paramiko.HostKeys.hash_host(settings.alias) if settings.hashed else settings.alias
    file = first = settings.user_files[0]
    try:
        first.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        for file in dict.fromkeys(settings.user_files):
            outdated = {entry.line for entry in entries if entry.file == file}
            if file == first:
                _edit(file, outdated, f"{name} {key}\n".encode())
            elif outdated:
                _edit(file, outdated, b"")
    except OSError as error:
        raise Problem("failed", f"{file} cannot be written: {error.strerror}.", RERUN) from None


def _edit(file: Path, outdated: set[int], added: bytes) -> None:
    """Drop the lines with these numbers, and add one. A full disk leaves the file as it was."""
    before = file.read_bytes() if file.exists() else b""
    if outdated:
        copy = Path(f"{file.resolve()}.old")
        copy.touch(mode=0o600)
        files.replace(copy, before)
    lines = enumerate(before.split(b"\n"), start=1)
    kept = b"\n".join(line for number, line in lines if number not in outdated)
    if kept and not kept.endswith(b"\n"):
        kept += b"\n"
    files.replace(file, kept + added)
