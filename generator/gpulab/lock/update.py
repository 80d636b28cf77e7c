"""Brings one environment's lock in line with its stack, moving as little as it can."""

import os

from gpulab.catalog import catalog
from gpulab.errors import SettingError
from gpulab.frameworks.tensorflow.companions import FLAVOURS
from gpulab.labfile.spec import Environment
from gpulab.lock import rules
from gpulab.lock.choose import Warn, choose_packages
from gpulab.lock.format import CondaPackage, Lock, VendorFile, settings_of
from gpulab.lock.pypi import Resolver, platform_name
from gpulab.resolve.stack import Stack
from gpulab.versions import within

ALWAYS = ["jupyterlab", "ipykernel", "pip"]


def refreshed(env: Environment, stack: Stack, old: Lock | None) -> Lock | None:
    """The lock, where it holds the packages that lab.yml asks for. It may still have `faults`."""
    if not old or not within(old.python, _python(stack)):
        return None
    if (old.platform, old.requirements) != (_platform(stack), _requirements(env, stack)):
        return None
    return old.model_copy(update={"settings": settings_of(env), "downloads": _files(stack)})


def faults(env: Environment, stack: Stack, lock: Lock) -> list[str]:
    """What the catalog knows to be broken in a lock, each with its reason. Offline."""
    versions = rules.versions_of(lock.packages, lock.tensorflow, lock.python)
    pins = [pin for pin in stack.pins if rules.violates(pin, versions)]
    return [
        *(f"TensorFlow {stack.tensorflow} needs {pin}" for pin in pins),
        *(rule.why for rule in rules.broken_rules(versions, _asked_for(env))),
    ]


def moves(old: Lock, new: Lock) -> list[str]:
    """Each package that differs, such as `setuptools 84.2.1 -> 81.0.0`."""
    before = {package.name: package.version for package in old.packages}
    after = {package.name: package.version for package in new.packages}
    return [
        *(f"{n} {before[n]} -> {v}" for n, v in after.items() if before.get(n, v) != v),
        *(f"{name} {after[name]} added" for name in after if name not in before),
        *(f"{name} {before[name]} removed" for name in before if name not in after),
    ]


def locked(env: Environment, stack: Stack, old: Lock | None, warn: Warn = lambda _: None) -> Lock:
    """Resolve over the network, keeping the old lock's versions wherever they still fit."""
    from gpulab.lock.sizes import with_sizes  # slow to import, and seldom needed

    python, interpreter = _interpreter(stack, old)
    old_packages, old_builders = (old.packages, old.build_packages) if old else ([], [])
    resolver = Resolver(python, _platform(stack), old_packages)
    requirements = _requirements(env, stack)
    packages = choose_packages(resolver, requirements, _asked_for(env), stack, old, warn)
    # An old setup.py may import pkg_resources, so it is built with the environment's setuptools.
    resolver.preferred = list({p.name: p for p in [*packages, *old_builders]}.values())
    return Lock(
        settings=settings_of(env),
        tensorflow=stack.tensorflow,
        python=python,
        platform=resolver.platform,
        requirements=requirements,
        constraints=stack.pins,
        downloads=_files(stack),
        interpreter=interpreter,
        packages=with_sizes(packages, resolver.urls, old_packages),
        build_packages=resolver.lock_builders(packages),
    )


def _asked_for(env: Environment) -> set[str]:
    return {rules.name_of(text) for text in env.packages}


def _platform(stack: Stack) -> str:
    return platform_name(catalog().targets[stack.target].runs_on)


def _python(stack: Stack) -> str:
    return next((d.version for d in stack.downloads if d.name == "python"), stack.python)


def _files(stack: Stack) -> list[VendorFile]:
    return [VendorFile(name=d.name, version=d.version, sha256=d.sha256) for d in stack.downloads]


def _requirements(env: Environment, stack: Stack) -> list[str]:
    for text in env.packages:
        if rules.name_of(text) in FLAVOURS:
            fix = "Remove it, and choose the release with `tensorflow:`."
            raise SettingError("packages", f"{text} cannot be listed under `packages`", fix)
    return [stack.requirement, *sorted({*ALWAYS, *env.packages, *filter(None, [stack.plugin])})]


def _interpreter(stack: Stack, old: Lock | None) -> tuple[str, list[CondaPackage]]:
    """The exact Python version and, on Linux, the packages that make it up."""
    if catalog().targets[stack.target].runs_on == "windows":
        return _python(stack), []
    if old and old.interpreter and within(old.python, stack.python):
        return old.python, old.interpreter
    from gpulab.lock import conda  # slow to import, and seldom needed

    channel = os.environ.get("GPULAB_CONDA_CHANNEL", conda.CHANNEL)
    packages = conda.lock_interpreter(stack.python, channel)
    return next(p.version for p in packages if p.name == "python"), packages
