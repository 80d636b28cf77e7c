"""Stand-ins for NVIDIA's Linux driver: run-files, and Debian's and Ubuntu's packages.

Each holds a small module, and a libcuda that works only while that module is loaded.
"""

import hashlib
import os
import subprocess
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

SOURCES = Path(__file__).with_name("standins")
# Where a guest has the stand-in packages.
REPOSITORY = "srv/packages"
DEBIAN_VERSION, UBUNTU_VERSION = "550.163.01", "580.173.02"
# In the place of udev, which loads the real module for the real card.
LOAD_AT_BOOT = "etc/modules-load.d/nvidia.conf"

Files = dict[str, str | bytes]


@dataclass(frozen=True)
class Package:
    name: str
    version: str
    files: Files = field(default_factory=dict)
    depends: str = ""


def _library(version: str) -> Files:
    compiler = [os.environ.get("CC", "gcc"), "-shared", "-fPIC", "-Wl,-soname,libcuda.so.1"]
    with tempfile.NamedTemporaryFile() as built:
        options = [f'-DMODULE_VERSION="{version}"', "-o", built.name]
        subprocess.run([*compiler, *options, SOURCES / "libcuda.c"], check=True)
        return {f"usr/lib/x86_64-linux-gnu/libcuda.so.{version}": Path(built.name).read_bytes()}


def _module_source(name: str, version: str, licence: str) -> Files:
    source = (SOURCES / "nvidia.c").read_text().replace("@VERSION@", version)
    settings = [f"PACKAGE_NAME={name}", f"PACKAGE_VERSION={version}", "AUTOINSTALL=yes"]
    settings += ["BUILT_MODULE_NAME[0]=nvidia", f"DEST_MODULE_NAME[0]={name}"]
    settings += ["DEST_MODULE_LOCATION[0]=/updates/dkms"]
    return {
        f"usr/src/{name}-{version}/nvidia.c": source.replace("@LICENCE@", licence),
        f"usr/src/{name}-{version}/Makefile": "obj-m := nvidia.o\n",
        f"usr/src/{name}-{version}/dkms.conf": "\n".join(settings) + "\n",
        LOAD_AT_BOOT: f"{name}\n",
    }


def _lay_out(folder: Path, files: Files) -> None:
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        (folder / name).chmod(0o755 if name == "DEBIAN/postinst" else 0o644)


def runfile(version: str, work: Path, result: Path) -> None:
    """The script chooses the module's licence."""
    files = _library(version) | _module_source("nvidia", version, "@LICENCE@")
    _lay_out(work / "payload", files)
    result.write_text((SOURCES / "driver.run.sh").read_text().replace("@VERSION@", version))
    with result.open("ab") as payload:
        command = ["tar", "-cf", "-", "-C", work / "payload", *files]
        subprocess.run(command, stdout=payload, check=True)


def _libcuda(name: str, version: str) -> Package:
    return Package(name, version, _library(version) | {"DEBIAN/postinst": "#!/bin/sh\nldconfig\n"})


def debian_packages() -> list[Package]:
    """As the real ones, they block nouveau whether or not the module is built."""
    version = DEBIAN_VERSION
    module = _module_source("nvidia-current", version, "NVIDIA") | {
        "etc/modprobe.d/nvidia-blacklists-nouveau.conf": "blacklist nouveau\n",
        "DEBIAN/postinst": f"#!/bin/sh\n/usr/lib/dkms/common.postinst nvidia-current {version}\n",
    }
    return [
        Package("nvidia-kernel-dkms", version, module, "dkms"),
        _libcuda("libcuda1", version),
        *(Package(n, version) for n in ("nvidia-driver", "nvidia-smi", "nvidia-suspend-common")),
    ]


def ubuntu_packages(kernel: str) -> list[Package]:
    """The prebuilt module, here an empty file, with the kernel that it is for."""
    numbered, number = f"linux-modules-nvidia-580-{kernel}", kernel.removesuffix("-generic")
    files: Files = {
        f"usr/lib/modules/{kernel}/kernel/nvidia-580/nvidia.ko": "",
        f"boot/vmlinuz-{kernel}": "",
    }
    return [
        Package("linux-image-generic", number),
        Package(numbered, number, files),
        Package("linux-modules-nvidia-580-generic", number, depends=numbered),
        _libcuda("nvidia-driver-580", UBUNTU_VERSION),
    ]


def publish(root: Path, origin: str, packages: list[Package]) -> None:
    """Makes them a guest's only source. As at the real mirrors, the driver is not in `main`."""
    components = {"Debian": ["non-free", "contrib", "non-free-firmware"], "Ubuntu": ["restricted"]}
    index = dict.fromkeys(["main", *components[origin]], "")
    # apt leaves out a component that is empty.
    index["main"] = _build(Package("hello", "1"), root / REPOSITORY)
    for package in packages:
        component = "main" if package.name.startswith("linux-image") else components[origin][0]
        index[component] += _build(package, root / REPOSITORY)
    lists: Files = {f"{name}/binary-amd64/Packages": text for name, text in index.items()}
    release = f"Origin: {origin}\nSuite: lab\nCodename: lab\nArchitectures: amd64\n"
    release += f"Components: {' '.join(index)}\nDate: Thu, 01 Jan 2026 00:00:00 UTC\nSHA256:\n"
    for name, text in lists.items():
        release += f" {hashlib.sha256(str(text).encode()).hexdigest()} {len(text)} {name}\n"
    _lay_out(root / REPOSITORY / "dists/lab", lists | {"Release": release})
    _lay_out(root, {"etc/apt/sources.list": f"deb [trusted=yes] file:/{REPOSITORY} lab main\n"})


def _build(package: Package, repository: Path) -> str:
    """Returns its entry in the index."""
    control = f"Package: {package.name}\nVersion: {package.version}\nArchitecture: amd64\n"
    control += f"Depends: {package.depends}\n" if package.depends else ""
    control += "Maintainer: gpulab tests\nDescription: stand-in\n"
    name = f"pool/{package.name}_{package.version}.deb"
    (repository / "pool").mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as work:
        _lay_out(Path(work, "package"), package.files | {"DEBIAN/control": control})
        command = ["dpkg-deb", "-Zgzip", "--build", f"{work}/package", repository / name]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    content = (repository / name).read_bytes()
    digest = hashlib.sha256(content).hexdigest()
    return f"{control}Filename: {name}\nSize: {len(content)}\nSHA256: {digest}\n\n"
