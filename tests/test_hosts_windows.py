"""The PowerShell of `gpulab hosts`, run under PowerShell 7 with stand-ins for Windows' cmdlets."""

import base64
import hashlib
import json

import paramiko
import pytest

from gpulab.hosts import keys, powershell
from hosts_servers import line, new_key
from hosts_support import hosts, refusal
from support import REPOSITORY
from test_hosts_enroll import site  # noqa: F401

pytest_plugins = ["pwsh"]

POLICY = r"HKLM:\SOFTWARE\Microsoft\Windows\CurrentVersion\Policies\System"
HOST_KEY = new_key()
OPEN = {"Direction": "Inbound", "Action": "Allow", "Enabled": "True", "Protocol": "TCP"}
FRESH = {
    "services": {"WinRM": {}},
    "rules": {},
    "listeners": [],
    "certificates": [],
    "registry": {},
    "firewall": "True",
    "sshOwner": "S-1-5-18",
    "hostKey": line(HOST_KEY),
}


@pytest.fixture
def script(tmp_path):
    def render(*options):
        path = tmp_path / f"script{len(list(tmp_path.glob('*.ps1')))}.ps1"
        assert hosts("script", *options, "--out", path).status == 0
        return path

    return render


@pytest.fixture
def windows(pwsh, tmp_path):
    """Runs scripts, each with its parameters, on one PC. Gives what each said, and the PC then."""

    def run(*runs, **pc):
        steps = [{"file": str(file), "parameters": parameters} for file, parameters in runs]
        (tmp_path / "plan.json").write_text(json.dumps({"pc": FRESH | pc, "runs": steps}))
        folders = {"ProgramData": str(tmp_path / "data"), "USERPROFILE": str(tmp_path / "user")}
        harness = ["-File", REPOSITORY / "tests/hosts_windows.ps1", tmp_path / "plan.json"]
        results = json.loads(pwsh(*harness, COMPUTERNAME="PC21", **folders))
        return [(result["said"], result["pc"]) for result in results]

    return run


def decoded(command, path):
    assert len(command) < 8191
    path.write_text(base64.b64decode(command.split()[-1]).decode("utf-16-le"))
    return path


def test_it_is_5_1_and_ascii(script, findings, tmp_path):
    longest = keys.PublicKey("ssh-rsa", "A" * 1400, "c" * 80)
    files = [script("--controller", "192.0.2.10", *more) for more in ([], ["--ssh"])]
    files.append(decoded(powershell.authorize(longest), tmp_path / "authorize.ps1"))
    assert findings(files) == ""
    assert all(file.read_bytes().isascii() for file in files)


@pytest.mark.parametrize("address", ["desk", "0.0.0.0/0", "::/0", "127.0.0.1", "fe80::1%'; x"])
def test_the_controller_is_an_address(address):
    assert "--controller" in refusal("script", "--controller", address)


def test_winrm_on_a_fresh_pc(script, windows):
    first = script("--controller", "192.0.2.10")
    moved = script("--controller", "198.51.100.0/28", "--controller", "2001:DB8::1")
    renew = {"Renew": True, "Name": "pc21.lab.internal,192.0.2.99"}
    (said, pc), again, (renewed, last) = windows((first, {}), (first, {}), (moved, renew))
    assert said.endswith(f"SHA256:{hashlib.sha256(bytes([1, 0])).hexdigest().upper()}")
    assert pc["services"] == {"WinRM": {"start": "Automatic", "running": True}}
    assert [(one["Transport"], one["CertificateThumbprint"]) for one in pc["listeners"]] == [
        ("HTTPS", "AB0")
    ]
    (rule,) = pc["rules"].values()
    assert rule.items() >= (OPEN | {"LocalPort": ["5986"], "RemoteAddress": ["192.0.2.10"]}).items()
    assert pc["registry"] == {rf"{POLICY}\LocalAccountTokenFilterPolicy": 1}
    names = pc["certificates"][0]["names"]
    assert names.startswith("2.5.29.17={text}DNS=pc21&")
    assert names.endswith("&IPAddress=192.0.2.21&IPAddress=2001:db8::21")
    assert (again[0].split()[-1], again[1]) == (said.split()[-1], pc)
    assert renewed.split()[-1] != said.split()[-1]
    assert "DNS=pc21.lab.internal&IPAddress=192.0.2.99" in last["certificates"][1]["names"]
    assert last["rules"]["gpulab-winrm"]["RemoteAddress"] == ["198.51.100.0/28", "2001:db8::1"]


def test_winrm_leaves_a_listener_and_a_rule_alone(script, windows):
    theirs = {
        "listeners": [
            {"Transport": "HTTP", "Port": "5985"},
            {"Transport": "HTTPS", "Port": "443", "CertificateThumbprint": "cd 01"},
        ],
        "certificates": [{"Thumbprint": "CD01", "FriendlyName": "", "RawData": [7]}],
    }
    rule = OPEN | {"Name": "theirs", "LocalPort": "443"}
    file = script("--controller", "192.0.2.10")
    runs = (file, {}), (file, {"Renew": True})
    (said, _), (refused, pc) = windows(*runs, **theirs, rules={"theirs": rule}, firewall="False")
    assert pc.items() >= theirs.items()
    assert pc["rules"]["theirs"] == rule
    assert pc["rules"]["gpulab-winrm"]["LocalPort"] == ["443"]
    for words in ("rule theirs (Allow) also covers", "firewall is off", "ansible_port: 443"):
        assert words in said
    assert said.endswith(hashlib.sha256(bytes([7])).hexdigest().upper())
    assert refused.startswith("thrown: The HTTPS listener was not made by this script")


def test_ssh_on_a_fresh_pc(script, windows):
    file = script("--controller", "192.0.2.10", "--ssh")
    (said, pc), (_, again) = windows((file, {}), (file, {}))
    assert said.endswith(f"ssh-ed25519  {HOST_KEY.fingerprint}")
    assert "ansible_shell_type: cmd, ansible_port: 22" in said
    assert pc["services"] == {"WinRM": {}, "sshd": {"start": "Automatic", "running": True}}
    enabled = [rule for rule in pc["rules"].values() if rule["Enabled"] == "True"]
    assert [rule["RemoteAddress"] for rule in enabled] == [["192.0.2.10"]]
    assert (again, pc["registry"]) == (pc, {})


def test_ssh_leaves_an_installed_server_alone(script, windows):
    rules = {"OpenSSH-Server-In-TCP": OPEN | {"Name": "OpenSSH-Server-In-TCP", "LocalPort": "22"}}
    registry = {r"HKLM:\SOFTWARE\OpenSSH\DefaultShell": "powershell.exe"}
    file = script("--controller", "192.0.2.10", "--ssh")
    ((said, pc),) = windows((file, {}), services={"sshd": {}}, rules=rules, registry=registry)
    assert pc["rules"].items() > rules.items()
    assert "OpenSSH-Server-In-TCP (Allow) also covers port 22" in said
    assert "ansible_shell_type: powershell" in said


def test_ssh_is_not_started_on_a_configuration_that_a_student_has_made(script, windows, tmp_path):
    (tmp_path / "data/ssh").mkdir(parents=True)
    file = script("--controller", "192.0.2.10", "--ssh")
    ((said, pc),) = windows((file, {}), sshOwner="S-1-5-21-1-2-3-1104")
    assert "belongs to S-1-5-21-1-2-3-1104" in said
    assert "sshd" not in pc["services"]


def test_enroll_adds_an_administrators_key(site, windows, tmp_path):  # noqa: F811
    server = site.ssh("pc21")
    server.banner = "SSH-2.0-OpenSSH_for_Windows_9.5"
    server.authorized = tmp_path / "data/ssh/administrators_authorized_keys"
    server.authorized.parent.mkdir(parents=True)
    theirs = f"#{line(site.key)}\r\n{line(paramiko.ECDSAKey.generate())} Müller".encode()
    server.authorized.write_bytes(theirs)
    server.authorized.with_name("sshd_config").write_text(
        "Match Group administrators\n"
        "   AuthorizedKeysFile __PROGRAMDATA__/ssh/administrators_authorized_keys\n"
    )
    file, runs = tmp_path / "sent.ps1", []

    def run(command, _):
        runs.extend(windows(*[(decoded(command, file), {})] * 2, administrator=True))
        return runs[0][0].encode()

    server.run = run
    found = site.enroll("--accept-new")["pc21"]
    assert found["status"] == "enrolled"
    assert "ansible_shell_type" in found["notes"][0]
    assert [said for said, _ in runs] == ["gpulab-added", "gpulab-present"]
    added = f"{line(site.key)} it s me @desk\r\n".encode()
    assert server.authorized.read_bytes() == theirs + b"\r\n" + added
    grants = ["/inheritance:r", "/grant", "*S-1-5-32-544:F", "/grant", "*S-1-5-18:F"]
    assert runs[0][1]["icacls"] == [str(server.authorized), *grants]

    ((said, pc),) = windows((file, {}), administrator=False)
    assert (tmp_path / "user/.ssh/authorized_keys").read_bytes() == added
    assert (said, "icacls" in pc) == ("gpulab-added", False)
