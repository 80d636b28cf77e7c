"""From one environment's settings to its stack. Offline."""

from gpulab.catalog import Target, catalog
from gpulab.frameworks.tensorflow import stack as tensorflow
from gpulab.labfile.spec import Environment
from gpulab.resolve.cards import Card, find_card
from gpulab.resolve.stack import Driver, Stack
from gpulab.targets import TARGETS
from gpulab.versions import numbers, series


def resolve(env: Environment) -> Stack:
    """Raises SettingError, which names the nearest thing that works, for what cannot."""
    target = catalog().targets[env.target]
    stack = tensorflow.new_stack(env, target)
    stack.downloads += TARGETS[env.target].own_files(env, stack)
    if stack.uses_cuda:
        cards = [find_card(text) for text in env.cards]
        stack.licenses.append("nvidia")
        tensorflow.add_libraries(stack, env, target, cards)
        _add_driver(stack, target, cards)
    for download in stack.downloads:
        if download.gap:
            stack.warnings.append(f"{download.gap.cause}: supply it under `artifacts:`")
        if download.caveat:
            stack.warnings.append(f"{download.title}: {download.caveat}")
    return stack


def _add_driver(stack: Stack, target: Target, cards: list[Card]) -> None:
    toolkit = catalog().cuda.toolkit(stack.cuda or "")
    paired = toolkit.paired[target.driver_on]
    floors = [toolkit.floor.get(target.driver_on, paired)]
    floors += [str(card.generation.min_branch) for card in cards if card.generation.min_branch]
    branches = [card.generation.max_branch for card in cards if card.generation.max_branch]
    modules = {card.generation.module for card in cards}
    if len(modules) > 1:
        modules.discard("either")
    stack.driver = Driver(
        min=max(floors, key=numbers),
        paired=paired,
        max_branch=min(branches, default=None),
        module=modules.pop() if len(modules) == 1 and target.driver_on == "linux" else None,
    )
    stack.reasons["driver"] = f"NVIDIA pairs CUDA {series(toolkit.version)} with {paired}"
