"""A locked stack as the data that the roles read."""

from collections.abc import Iterable
from typing import Any

from gpulab import disk_use
from gpulab.catalog import catalog
from gpulab.compatibility import capability_range, release_of
from gpulab.downloads import WSL_FILES, Download, known, size_of
from gpulab.fingerprint import fingerprint
from gpulab.lock.format import Lock, Package
from gpulab.shipped import checker_id, content_id
from gpulab.spec import Environment
from gpulab.stack import Stack
from gpulab.versions import major, numbers, series

Data = dict[str, Any]


def lock_files(lock: Lock) -> dict[str, bytes]:
    """The lock in the forms that the installers read."""
    files = {
        "requirements.txt": _requirements(p for p in lock.packages if not p.gpu_only),
        "requirements-gpu.txt": _requirements(p for p in lock.packages if p.gpu_only),
        "requirements-build.txt": _requirements(lock.build_packages),
    }
    if lock.interpreter:
        interpreter = ",\n".join(" " + package.model_dump_json() for package in lock.interpreter)
        files["python.json"] = f"[\n{interpreter}\n]\n".encode()
    return files


def _requirements(packages: Iterable[Package]) -> bytes:
    lines = (f"{p.name}=={p.version} --hash=sha256:{p.sha256}\n" for p in packages)
    return "".join(lines).encode()


def _environment(name: str, env: Environment, stack: Stack, lock: Lock) -> Data:
    """What provisioning and verify need to know on every target."""
    requirements = (text for file, text in lock_files(lock).items() if file.endswith(".txt"))
    data: Data = {
        "name": name,
        "target": env.target,
        "scope": env.scope,
        "default": env.default,
        "gpu": env.gpu if stack.uses_gpu else "none",
        "tensorflow": stack.tensorflow,
        "python": lock.python,
        "fingerprint": fingerprint(env, stack, lock),
        "packages": [
            {"name": name, "probe": catalog().package(name).probe} for name in lock.asked_for(env)
        ],
        "tensorboard": any(package.name == "tensorboard" for package in lock.packages),
        "packages_id": content_id(*requirements),
        "installed_bytes": sum(package.installed_bytes for package in lock.packages),
        "packages_bytes": sum(package.size or 0 for package in lock.packages),
        "cuda_source": stack.cuda_source,
        "downloads": [_download(download) for download in stack.downloads],
        "libraries": _libraries(stack) if stack.uses_cuda else {},
    }
    if stack.uses_cuda:
        oldest, too_new = capability_range(release_of(stack.tensorflow))
        oldest = max(oldest, catalog().targets[env.target].oldest_capability or "0", key=numbers)
        data["driver"] = {"min": stack.driver.min, "paired": stack.driver.paired}
        data["capability"] = {"min": oldest, "below": too_new}
        # TensorFlow computes without TensorRT, so it fails a host only where it was asked for.
        data["optional_parts"] = [] if env.tensorrt else ["tensorrt"]
    return data


def linux_environment(
    name: str, env: Environment, stack: Stack, lock: Lock, drivers: list[Download]
) -> Data:
    data = _environment(name, env, stack, lock)
    for download in data["downloads"]:
        download |= disk_use.of_vendor_file(download["name"], download["version"])
        if download["name"] == "cuda":
            download["flags"] = catalog().cuda.toolkit(download["version"]).flags
    needed = stack.downloads + drivers * (stack.uses_cuda and env.scope == "system")
    return data | {
        "prefix": env.root,
        "cpu_bytes": sum(package.size or 0 for package in lock.packages if not package.gpu_only),
        "disk": disk_use.of_packages(lock),
        "system_libraries": {
            library: provider
            for package in lock.packages
            for library, provider in catalog().package(package.name).system_libraries.items()
        },
        "python_id": content_id(lock_files(lock).get("python.json", b"")),
        "by_hand": [{"local": d.local, "request": d.request} for d in needed if d.local],
    }


def wsl_environment(name: str, env: Environment, stack: Stack, lock: Lock) -> Data:
    """A Linux environment, with the settings of the distribution that holds it."""
    data = linux_environment(name, env, stack, lock, [])
    files = {download["name"]: download for download in data["downloads"]}
    data["downloads"] = [file for key, file in files.items() if key not in WSL_FILES]
    data["wsl"] = {
        "install": env.wsl_install,
        "msi": files.get("wsl"),
        "image": files["wsl-image"],
        "account": env.wsl_account,
        "user": env.wsl_user,
        "memory": env.wsl_memory,
    }
    return data


def windows_environment(name: str, env: Environment, stack: Stack, lock: Lock) -> Data:
    data, windows = _environment(name, env, stack, lock), catalog().windows
    data["libraries"] = {part: list(map(_dll, names)) for part, names in data["libraries"].items()}
    data["pip"] = _requirements(p for p in lock.packages if p.name == "pip").decode().strip()
    if stack.cuda:
        names = windows.cuda_packages.get(series(stack.cuda), windows.cuda_packages["default"])
        data["cuda_packages"] = [f"{package}_{series(stack.cuda)}" for package in names]
    if edition := windows.visual_studio.get(env.visual_studio):
        data["visual_studio"] = edition.model_dump(exclude={"artifact"})
        if env.visual_studio_layout:
            folder = env.visual_studio_layout.rstrip("\\")
            data["visual_studio"]["layout"] = (
                f"{folder}\\{known(edition.artifact, 'windows')[0].file}"
            )
    return data


def _dll(soname: str) -> str:
    """libcudart.so.11.0 is cudart64_110.dll."""
    name, version = soname.removeprefix("lib").split(".so.")
    return f"{name}64_{version.replace('.', '')}.dll"


def _download(download: Download) -> Data:
    keys = ("name", "version", "file", "sha256", "local" if download.local else "url")
    return {key: getattr(download, key) for key in keys} | {"size": size_of(download)}


def _libraries(stack: Stack) -> dict[str, list[str]]:
    """The files that must load, by the part of the stack that brings them."""
    cuda = catalog().cuda
    libraries = {
        "cuda": cuda.toolkit(stack.cuda or "").libraries,
        "cudnn": cuda.cudnn_libraries[major(stack.cudnn or "")],
    }
    if stack.tensorrt:
        names = [name.format(major=major(stack.tensorrt)) for name in cuda.tensorrt_libraries]
        version = numbers(stack.tensorrt)[:3]
        if len(version) == 3 and version >= numbers(cuda.tensorrt_builder.since):
            names.append(cuda.tensorrt_builder.library.format(version=".".join(map(str, version))))
        libraries["tensorrt"] = names
    return libraries


def gpu_rules() -> Data:
    gpus, limits = catalog().gpus, {"name", "capability", "min_branch", "max_branch", "module"}
    return {
        "generations": [g.model_dump(include=limits, exclude_none=True) for g in gpus.generations],
        "device_ids": gpus.device_ids,
    }


def linux_rules(drivers: list[Download]) -> Data:
    """What a host needs in order to judge itself and choose its own driver."""
    linux = catalog().linux
    return linux.model_dump() | {
        "tools": [tool.requirement for tool in linux.tools],
        "checker_id": checker_id(),
        "runfiles": [_download(download) for download in drivers],
    }


def windows_rules(drivers: list[Download]) -> Data:
    windows = catalog().windows
    return windows.model_dump(exclude={"directml", "cuda_packages", "visual_studio"}) | {
        "uv": windows.uv.requirement,
        "checker_id": checker_id(),
        "drivers": [_download(download) for download in drivers],
    }
