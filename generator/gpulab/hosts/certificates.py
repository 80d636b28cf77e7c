"""Keeps a WinRM certificate in the inventory's host_vars, where Ansible then trusts it."""

import hashlib
import os
import ssl
from pathlib import Path

from ruamel.yaml.scalarstring import DoubleQuotedScalarString

from gpulab.errors import GpulabError
from gpulab.hosts import user_files
from gpulab.hosts.connections import Host
from gpulab.hosts.contact import RERUN, Problem

VARIABLE = "ansible_winrm_ca_trust_path"
VALUE = "{{ inventory_dir }}/host_vars/{{ inventory_hostname }}.pem"


def fingerprint(der: bytes) -> str:
    """As the script prints it on the PC."""
    return f"SHA256:{hashlib.sha256(der).hexdigest().upper()}"


def path(host: Host) -> Path:
    return Path(host.variables["inventory_dir"], "host_vars", f"{host.name}.pem")


def recorded(file: Path) -> str:
    """The fingerprint in a file that holds one certificate."""
    try:
        return fingerprint(ssl.PEM_cert_to_DER_cert(file.read_text()))
    except (OSError, ValueError):
        return ""


def record(host: Host, der: bytes) -> Path:
    pem = path(host)
    if os.sep in host.name:
        raise Problem("bad-settings", "Its name cannot be a file's name.", "Rename the host.")
    try:
        user_files.write(pem, ssl.DER_cert_to_PEM_cert(der).encode())
        if host.variables.get(VARIABLE) != str(pem):
            _point_at_it(_variables_file(pem.parent, host.name))
    except GpulabError as error:
        fix = f'Add `{VARIABLE}: "{VALUE}"` to its variables yourself. {RERUN}'
        raise Problem("failed", f"{error.where} {error.cause}.", fix) from None
    return pem


def _variables_file(folder: Path, name: str) -> Path:
    """Ansible reads only the first of these that exists, so a second one would hide the user's."""
    for suffix in ("", ".yml", ".yaml", ".json"):
        found = folder / f"{name}{suffix}"
        if found.is_dir():
            # Of a folder's files, the last one wins.
            return found / "zz_certificate.yml"
        if found.exists():
            return found
    return folder / f"{name}.yml"


def _point_at_it(file: Path) -> None:
    if file.suffix == ".json":
        raise GpulabError("is JSON, which gpulab does not edit", where=str(file))
    variables = user_files.UserFile(user_files.read(file) or "---\n", str(file))
    variables.data[VARIABLE] = DoubleQuotedScalarString(VALUE)
    user_files.write(file, variables.text().encode())
