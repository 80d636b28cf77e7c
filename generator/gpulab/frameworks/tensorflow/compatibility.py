"""Which TensorFlow release, Python, target and card go together."""

from collections.abc import Iterator
from dataclasses import dataclass

from gpulab.catalog import Release, Target, catalog
from gpulab.errors import SettingError
from gpulab.resolve.cards import Card
from gpulab.resolve.downloads import known
from gpulab.versions import numbers, series, within


@dataclass(frozen=True)
class Wish:
    """Everything that limits the choice of a release, apart from its own version."""

    target: str
    cuda_source: str
    python: str | None
    tensorrt: bool | None
    cards: list[Card]

    @property
    def platform(self) -> Target:
        return catalog().targets[self.target]


def release_of(version: str) -> Release:
    return next(release for release in catalog().tensorflow if version in release.versions)


def choose_version(asked: str, wish: Wish) -> str:
    """The newest patch of what was asked for that works. Otherwise, name the nearest that does."""
    everything = [version for release in catalog().tensorflow for version in release.versions]
    matching = [asked] if asked in everything else [v for v in everything if within(v, asked)]
    for version in reversed(matching):
        if not any(obstacles(version, wish)):
            return version
    if matching:
        error = next(obstacles(matching[-1], wish))
    else:
        error = SettingError(
            "tensorflow",
            f"there is no TensorFlow {asked} in the catalog",
            f"It goes from {series(everything[0])} to {series(everything[-1])}.",
        )
    fixes = [error.fix]
    if working := [v for v in everything if not any(obstacles(v, wish))]:
        nearest = min(reversed(working), key=lambda version: _distance(version, asked))
        fixes.insert(0, f"The nearest release that works with these settings is {nearest}.")
    raise SettingError(error.key, error.cause, "\n".join(filter(None, fixes)))


def _distance(version: str, asked: str) -> tuple[int, int]:
    """How far apart two releases stand in the list of series."""
    minor = numbers(asked)[:2]
    position = sum(numbers(release.series) < minor for release in catalog().tensorflow)
    index = catalog().tensorflow.index(release_of(version))
    return abs(index - position), int(not within(version, series(asked)))


def pythons(version: str, wish: Wish) -> list[str]:
    """The Python series that have a wheel, oldest first."""
    release = release_of(version)
    oldest, newest = release.python
    for patch, python in release.python_from.items():
        if numbers(version) >= numbers(patch):
            oldest = python
    if wish.cuda_source == "pip" and release.pip and release.pip.newest_python:
        newest = release.pip.newest_python
    return [f"3.{minor}" for minor in range(numbers(oldest)[1], numbers(newest)[1] + 1)]


def default_python(version: str, wish: Wish) -> str:
    """The newest that fits; on Windows, the newest whose installer the catalog knows."""
    fitting = pythons(version, wish)
    if wish.platform.runs_on == "windows":
        installers = {series(artifact.version) for artifact in known("python", "windows")}
        fitting = [python for python in fitting if python in installers] or fitting
    return fitting[-1]


def obstacles(version: str, wish: Wish) -> Iterator[SettingError]:
    """Every reason why this release cannot work, the most basic first."""
    release, name = release_of(version), f"TensorFlow {version}"
    if wish.platform.runs_on == "windows":
        if wish.cuda_source != "none" and not release.windows_gpu:
            cause = f"{name} cannot use a GPU on native Windows"
            yield SettingError("tensorflow", cause, "For a newer one, use `target: wsl2`.")
        if version in release.linux_only:
            yield SettingError("tensorflow", f"{name} has no wheel for Windows")
    if wish.cuda_source == "pip":
        other = "Or use `target: debian` with `cuda: runfile`."
        if not release.pip:
            yield SettingError("tensorflow", f"{name} has no [and-cuda] extra", other)
        elif why := release.pip.broken.get(version):
            yield SettingError("tensorflow", f"{name}[and-cuda] cannot be installed: {why}", other)
    fitting = pythons(version, wish)
    if wish.python and series(wish.python) not in fitting:
        extra = " with `cuda: pip`" if wish.cuda_source == "pip" else ""
        cause = f"{name}{extra} needs Python {fitting[0]} to {fitting[-1]}, not {wish.python}"
        nearest = fitting[0] if numbers(wish.python) < numbers(fitting[0]) else fitting[-1]
        yield SettingError("python", cause, f"To keep {name}, use Python {nearest}.")
    if wish.tensorrt and not release.tensorrt:
        cause = f"{name} cannot use TensorRT: support was dropped"
        yield SettingError("tensorrt", cause, f"To keep {name}, set `tensorrt: false`.")
    if wish.cuda_source != "none":
        yield from _card_obstacles(version, wish)


def _card_obstacles(version: str, wish: Wish) -> Iterator[SettingError]:
    release, oldest_for_target = release_of(version), wish.platform.oldest_capability
    oldest, too_new = capability_range(release)
    for card in wish.cards:
        capability = numbers(card.capability)
        if oldest_for_target and capability < numbers(oldest_for_target):
            cause = f"{card} is too old for {wish.target}, which needs {oldest_for_target}"
            yield SettingError("cards", cause, "Use `target: windows-native-tf210` or debian.")
        elif capability < numbers(oldest):
            cause = f"{card} is too old for TensorFlow {version}, which needs capability {oldest}"
            yield SettingError("cards", cause, "To compute on the CPU, set `cuda: none`.")
        elif too_new and capability >= numbers(too_new):
            cause = f"{card} is too new for TensorFlow {version} and its CUDA {release.cuda}"
            yield SettingError("cards", cause)


def capability_range(release: Release) -> tuple[str, str | None]:
    """The oldest capability that a release serves, and the first that is too new for it."""
    gpus = catalog().gpus
    too_new = (
        generation.capability
        for generation in gpus.generations
        if generation.tensorflow and numbers(release.series) < numbers(generation.tensorflow)
    )
    return next(iter(release.capabilities), gpus.oldest_capability), next(too_new, None)


def doubts(version: str, card: Card) -> Iterator[str]:
    """Why a card that is not refused may still disappoint."""
    built = [numbers(capability) for capability in release_of(version).capabilities]
    own = numbers(card.capability)
    if not built:
        yield f"which cards TensorFlow {version} was built for is unconfirmed: try {card} first"
    elif not any(code[0] == own[0] and code <= own for code in built):
        yield (
            f"TensorFlow {version} has no compiled kernels for {card}. The driver must build "
            "them from PTX at first use, which can take 30 minutes or fail"
        )
    if card.generation.caveat:
        yield card.generation.caveat
