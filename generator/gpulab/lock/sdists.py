"""Looks inside a source-only package, without running any of it."""

import hashlib
import http.client
import io
import tarfile
import tomllib
import urllib.request
import zipfile
from dataclasses import dataclass
from pathlib import PurePosixPath

from gpulab.errors import SettingError

# What pip and uv assume for a source without a pyproject.toml.
DEFAULT_BUILD_REQUIREMENTS = ["setuptools>=40.8.0", "wheel"]
COMPILED_SUFFIXES = {".c", ".cc", ".cpp", ".cxx", ".cu", ".f", ".f90", ".pyx", ".rs"}
# Folders at the top of a source whose code is no part of the package.
NOT_BUILT = {"benchmarks", "doc", "docs", "examples", "test", "tests"}


@dataclass(frozen=True)
class Source:
    """`tools` are the programs that its build needs and the package index does not give it."""

    build_requirements: list[str]
    tools: list[str]


def inspect_sdist(url: str, sha256: str) -> Source:
    name = url.rpartition("/")[2]
    try:
        with urllib.request.urlopen(url, timeout=120) as response:
            content = response.read()
        if hashlib.sha256(content).hexdigest() != sha256:
            raise OSError("its checksum is not the one that the index gives")
        paths, pyproject = _contents(io.BytesIO(content))
        requires = declared(pyproject)
    except (
        OSError,
        ValueError,
        http.client.HTTPException,
        tarfile.TarError,
        zipfile.BadZipFile,
    ) as error:
        raise SettingError(
            "packages",
            f"cannot read {name}: {error}",
            "Check the connection and the proxy, and run the command again.",
        ) from None
    return Source(
        # Old setuptools asks for wheel only once it runs, so it is always locked.
        build_requirements=[*requires, *DEFAULT_BUILD_REQUIREMENTS],
        tools=tools_of(paths, requires),
    )


def declared(pyproject: bytes) -> list[str]:
    """The build requirements in a pyproject.toml."""
    return list(tomllib.loads(pyproject.decode()).get("build-system", {}).get("requires", []))


def tools_of(paths: list[str], requires: list[str]) -> list[str]:
    """Each path starts with the source's top folder."""
    files = [path for path in map(PurePosixPath, paths) if not NOT_BUILT & set(path.parts[1:2])]
    suffixes = {file.suffix.lower() for file in files}
    if not suffixes & COMPILED_SUFFIXES:
        return []
    signs = {
        "swig": ".i" in suffixes,
        "cmake": any(file.name == "CMakeLists.txt" for file in files),
    }
    brought = " ".join(requires).lower()
    return [*(tool for tool in signs if signs[tool] and tool not in brought), "a compiler"]


def _contents(content: io.BytesIO) -> tuple[list[str], bytes]:
    """The archive's paths, and its top-level pyproject.toml where it has one."""

    def pyproject(paths: list[str]) -> str | None:
        return next((p for p in paths if PurePosixPath(p).parts[1:] == ("pyproject.toml",)), None)

    if content.getvalue().startswith(b"PK"):
        with zipfile.ZipFile(content) as zipped:
            path = pyproject(zipped.namelist())
            return zipped.namelist(), zipped.read(path) if path else b""
    with tarfile.open(fileobj=content) as tar:
        path = pyproject(tar.getnames())
        file = tar.extractfile(path) if path else None
        return tar.getnames(), file.read() if file else b""
