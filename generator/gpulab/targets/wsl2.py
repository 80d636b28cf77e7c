"""WSL 2: the driver and WSL on Windows, and a Linux environment in a distribution of our own."""

from collections.abc import Sequence

from ansible_collections.gpulab.lab.plugins.module_utils.linux import inputs
from gpulab.labfile.spec import Environment
from gpulab.lock.format import Lock
from gpulab.resolve.downloads import WSL_FILES, Download, windows_file
from gpulab.resolve.drivers import windows_drivers
from gpulab.resolve.stack import Stack
from gpulab.targets.debian import linux_environment, linux_steps
from gpulab.targets.target import Target
from gpulab.targets.windows_native import with_flags


def own_files(env: Environment, _stack: Stack) -> list[Download]:
    image = windows_file(env, "wsl-image", env.wsl_image)
    return [windows_file(env, "wsl"), image] if env.wsl_install == "msi" else [image]


def wsl_environment(
    name: str, env: Environment, stack: Stack, lock: Lock, _drivers: Sequence[Download] = ()
) -> inputs.LinuxEnvironment:
    """A Linux environment, with the settings of the distribution that holds it."""
    data = linux_environment(name, env, stack, lock, [])
    files = {download["name"]: download for download in data["downloads"]}
    data["downloads"] = [file for key, file in files.items() if key not in WSL_FILES]
    data["wsl"] = {
        "install": env.wsl_install,
        "msi": with_flags(files["wsl"], "wsl-msi") if "wsl" in files else None,
        "image": files["wsl-image"],
        "account": env.wsl_account,
        "user": env.wsl_user,
        "memory": env.wsl_memory,
    }
    return data


TARGET = Target(
    role="wsl2",
    own_files=own_files,
    drivers=windows_drivers,
    variables=wsl_environment,
    steps=linux_steps,
)
