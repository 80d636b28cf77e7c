import time

import pytest
from cryptography import x509
from hosts import RULES

from ansible_collections.gpulab.lab.plugins.module_utils.linux import (
    activity,
    apt_sources,
    signing_key,
)
from ansible_collections.gpulab.lab.plugins.module_utils.linux.driver_api import DriverAnswer
from ansible_collections.gpulab.lab.plugins.module_utils.linux.machine import Card, read_machine
from ansible_collections.gpulab.lab.plugins.module_utils.linux.secure_boot import Keys
from rig import hardware


@pytest.fixture
def put(tmp_path):
    def write(path, text=""):
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).write_text(text)

    write("proc/stat", "cpu 0\nbtime 1000\n")
    return write


def read(root):
    return read_machine(
        RULES["device_ids"], DriverAnswer(), root, [RULES["distributions"]["debian 12"]["signing"]]
    )


@pytest.mark.parametrize(
    ("device_id", "capability"),
    {
        "104a": "2.1",
        "128b": "3.5",
        "13c2": "5.2",
        "1d10": "6.1",
        "2184": "7.5",
        "2330": "9.0",
        "2503": "8.6",
        "2684": "8.9",
        "2f04": "12.0",
    }.items(),
)
def test_a_card_is_known_without_a_driver(tmp_path, put, device_id, capability):
    hardware.add_card(tmp_path / "sys/bus/pci/devices", device_id, "nouveau")
    assert read(tmp_path).cards == [Card(capability, "nouveau")]


def test_its_audio_part_and_a_virtual_machines_card_do_not_count(tmp_path, put):
    hardware.add_card(tmp_path / "sys/bus/pci/devices", "228e")
    hardware.add_card(tmp_path / "sys/bus/pci/devices", "2503", "vfio-pci")
    put("sys/bus/pci/devices/0000:01:00.0/class", "0x040300\n")
    assert read(tmp_path).cards == []


def test_secure_boot_and_its_keys(tmp_path, put):
    assert not read(tmp_path).secure_boot
    hardware.set_secure_boot(tmp_path / "sys/firmware", True)
    put("var/lib/dkms/mok.pub", "ours")
    put("sys/firmware/efi/mok-variables/MokListRT", "Debian's")
    assert (read(tmp_path).secure_boot, read(tmp_path).keys) == (True, Keys(b"Debian's"))
    put("var/lib/dkms/mok.key", "secret")
    assert read(tmp_path).keys.own == {"/var/lib/dkms/mok.pub": b"ours"}


def test_secure_boot_does_not_count_where_shims_validation_is_off(tmp_path, put):
    hardware.set_secure_boot(tmp_path / "sys/firmware", True)
    variable = "sys/firmware/efi/efivars/MokSBStateRT-605dab50-e046-4300-abb6-3dd810dd8b23"
    put(variable, "\6\0\0\0\0")
    assert read(tmp_path).secure_boot
    put(variable, "\6\0\0\0\1")
    assert not read(tmp_path).secure_boot


def test_a_key_that_gpulab_makes_can_sign_only_modules(tmp_path):
    step = {"key": tmp_path / "key", "certificate": tmp_path / "certificate", "supplied": False}
    signing_key.install_key(step, "", "")
    made = x509.load_der_x509_certificate(step["certificate"].read_bytes()).extensions
    usages = made.get_extension_for_class(x509.ExtendedKeyUsage).value
    assert "1.3.6.1.4.1.2312.16.1.2" in [usage.dotted_string for usage in usages]
    assert not made.get_extension_for_class(x509.BasicConstraints).value.ca


@pytest.mark.parametrize(
    ("line", "is_set"),
    [
        ("options nvidia_drm modeset=0", True),
        ("#options nvidia-drm modeset=1", False),
        ("options nouveau modeset=0", False),
    ],
)
def test_the_pcs_own_mode_setting_is_seen(tmp_path, put, line, is_set):
    put("etc/modprobe.d/own.conf", f"{line}\n")
    assert read(tmp_path).has_modeset_option == is_set


def test_a_kernel_update_that_lost_the_module(tmp_path, put):
    put("boot/vmlinuz-6.1.0-50-amd64")
    assert not read(tmp_path).kernel.lost_module
    put("boot/vmlinuz-6.1.0-9-amd64")
    put("lib/modules/6.1.0-9-amd64/updates/dkms/nvidia-current.ko.xz")
    assert read(tmp_path).kernel.lost_module


def test_a_clock_that_was_ahead_asks_for_no_reboot(tmp_path, put, monkeypatch):
    put("lib/modules/6.1/updates/dkms/nvidia.ko")
    monkeypatch.setattr(time, "time", lambda: 2000)
    assert not read(tmp_path).kernel.changed_since_boot


def test_who_counts_as_logged_in(tmp_path, put):
    processes = {10: ("sshd", 0), 11: ("bash", 4001), 12: ("gdm", 61200), 13: ("systemd", 4002)}
    for pid, (name, uid) in (processes | {14: ("python", 4003)}).items():
        put(f"proc/{pid}/comm", f"{name}\n")
        put(f"proc/{pid}/status", f"Name:\t{name}\nUid:\t{uid}\t{uid}\n")
    put("proc/self/cgroup", "0::/user.slice/session-7.scope\n")
    put("run/systemd/sessions/7", "UID=4001\nCLASS=user\nSTATE=active\nTTY=pts/0\n")
    put("run/systemd/sessions/c1", "UID=61200\nCLASS=greeter\nSTATE=active\nSEAT=seat0\n")
    assert activity.people(4001, tmp_path) == ["account 4003"]
    put("run/systemd/sessions/8", "UID=4001\nCLASS=user\nSTATE=online\nSEAT=seat0\n")
    assert activity.people(4001, tmp_path) == ["account 4001", "account 4003"]


def test_the_module_must_be_for_the_next_boots_kernel(tmp_path, put):
    put("boot/vmlinuz-6.1.0-9-amd64")
    put("lib/modules/6.1.0-9-amd64/updates/dkms/nvidia-current.ko.xz")
    assert read(tmp_path).kernel.has_module
    assert read(tmp_path).kernel.changed_since_boot
    put("proc/stat", f"btime {int(time.time()) + 5}\n")
    assert not read(tmp_path).kernel.changed_since_boot
    put("boot/vmlinuz-6.1.0-50-amd64")
    put("lib/modules/6.1.0-50-amd64/kernel/drivers/video/nvidiafb.ko")
    assert (read(tmp_path).kernel.name, read(tmp_path).kernel.has_module) == (
        "6.1.0-50-amd64",
        False,
    )


def test_the_system_and_its_packages(tmp_path, put):
    put("etc/os-release", 'NAME="Ubuntu"\nVERSION_ID="24.04"\nID=ubuntu\nID_LIKE=debian\n')
    states = {
        "a": "install ok installed",
        "b": "deinstall ok config-files",
        "c": "hold ok installed",
    }
    put(
        "var/lib/dpkg/status",
        "".join(f"Package: {p}\nEssential: no\nStatus: {s}\n\n" for p, s in states.items()),
    )
    assert (read(tmp_path).system, read(tmp_path).packages) == ("ubuntu 24.04", {"a", "c"})


INDEX = """\
Debian|http://127.0.0.1/debian/|trixie|main|/etc/apt/sources.list:1
Debian|http://127.0.0.1/debian/|trixie|contrib|/etc/apt/sources.list:1
Debian|http://127.0.0.1/debian/|trixie|non-free|/etc/apt/sources.list.d/gpulab.list:2
Debian|http://127.0.0.1/security/|trixie-security|main|/etc/apt/sources.list.d/debian.sources:1
Docker|http://127.0.0.1/docker/|trixie|stable|/etc/apt/sources.list:2
"""


def test_components_are_added_to_the_hosts_own_mirrors_with_their_keys(tmp_path, put):
    put(
        "sources.list",
        "deb [arch=amd64] http://127.0.0.1/debian trixie main contrib\ndeb http://127.0.0.1/docker trixie stable\n",
    )
    put(
        "sources.list.d/debian.sources",
        "Types: deb deb-src\n# note\nURIs: http://127.0.0.1/security\nSuites: trixie-security\n"
        "Components: main\nSigned-By: /usr/share/keyrings/k.gpg\n",
    )
    files = apt_sources.own_files(
        tmp_path, apt_sources.missing_components(INDEX, ["contrib", "non-free"])
    )
    assert {path.name: text.splitlines()[1:] for path, text in files.items()} == {
        "gpulab.list": ["deb [arch=amd64] http://127.0.0.1/debian trixie non-free"],
        "gpulab.sources": [
            "Types: deb",
            "Uris: http://127.0.0.1/security",
            "Suites: trixie-security",
            "Components: contrib non-free",
            "Signed-By: /usr/share/keyrings/k.gpg",
        ],
    }
    assert not any(
        apt_sources.own_files(tmp_path, apt_sources.missing_components(INDEX, ["main"])).values()
    )
