"""Refuses text that does not install TensorFlow for a GPU that a target serves."""

from gpulab.errors import GpulabError
from gpulab.guide import systems
from gpulab.guide.evidence import Guide
from gpulab.guide.products import NAMES, TITLES
from gpulab.guide.weights import FILE, FIRM, STATED

NAMED = rf"(?<![a-z0-9])(?:{NAMES['tensorflow']})(?![a-z])"
OTHER_FRAMEWORK = r"install [^\n]{0,80}?\b(?:(?:py)?torch|jax)\b|import (?:torch|jax)\b"


def check_subject(guide: Guide) -> None:
    if cause := _objection(guide):
        named = [
            f"{title} {candidate.value} (line {candidate.lines[0]})"
            for product, title in TITLES.items()
            for candidate in guide.candidates(product)[:2]
        ]
        fix = [f"It names {', '.join(named)}."] if named else []
        fix.append("Give a guide that installs TensorFlow for an NVIDIA GPU, or run `gpulab init`.")
        raise GpulabError(cause, "\n".join(fix), guide.name)


def _objection(guide: Guide) -> str | None:
    text = guide.text
    steps = [install for install in guide.installs if install.weight >= STATED]
    stated = {clue.subject for clue in guide.versions if clue.weight >= STATED}
    in_command = any(c.subject == "tensorflow" and c.weight > FILE for c in guide.versions)
    installs_it = bool(steps or in_command or guide.directml)
    uses_it = installs_it or text.line_of(r"(?:import|from) tensorflow")
    mentions = [spot for spot in text.find(NAMED) if spot.role != "output"]
    if not uses_it and (line := text.line_of(OTHER_FRAMEWORK)):
        return f"the guide is for PyTorch or JAX (line {line}), not TensorFlow"
    in_passing = len(mentions) < 2 and not any(spot.role == "title" for spot in mentions)
    if in_passing and not uses_it and "tensorflow" not in stated:
        return "the text is no guide to TensorFlow"

    served = systems.strength(guide.signs, "windows", "wsl", "bare metal")
    if guide.and_cuda:
        served += FIRM
    if "cuda" in stated:
        served += FIRM
    for system in systems.UNSERVED:
        if systems.strength(guide.signs, system) > max(served, 2):
            return f"the guide is for {system}, which no target serves"

    names_nvidia = text.line_of(r"cuda|cudnn|nvidia|tensorflow[-_]gpu")
    for_gpu = names_nvidia or (text.line_of("gpu") and (installs_it or "tensorflow" in stated))
    cpu_package = steps and all(install.package.endswith("-cpu") for install in steps)
    if (cpu_package or not for_gpu) and not guide.directml:
        return "the guide sets up no GPU for TensorFlow"

    hands_on = any(s.weight >= FILE and s.subject in systems.SIGNS for s in guide.signs)
    lists_stack = len(stated) > 1 and stated & {"cuda", "cudnn"}
    if not (installs_it or lists_stack or (hands_on and names_nvidia)):
        return "the text names TensorFlow, but no step that installs it"
    return None
