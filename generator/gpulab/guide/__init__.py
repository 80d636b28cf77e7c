"""Reads an installation guide, in any language, into a stack. Nothing in it is run or fetched."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from gpulab.errors import GpulabError
from gpulab.guide.corrections import Correction, find_corrections
from gpulab.guide.decide import decide
from gpulab.guide.evidence import Guide
from gpulab.guide.products import NAMES
from gpulab.guide.settings import Choice, choose
from gpulab.guide.source import read_lines
from gpulab.guide.text import assemble
from gpulab.labfile import spec


@dataclass(frozen=True)
class Reading:
    guide: Guide
    choice: Choice
    corrections: list[Correction]

    def as_json(self) -> dict[str, Any]:
        stated = self.guide.stated
        findings = {"target": self.guide.target, **stated}
        return {
            "target": self.guide.target.value,
            "stated": {name: stated[name].value if name in stated else None for name in NAMES},
            "inferred": self.choice.inferred,
            "lines": {name: finding.lines for name, finding in findings.items()},
            "environment": self.choice.environment.model_dump(exclude_unset=True),
            "stack": self.choice.stack.as_json(),
            "corrections": [asdict(correction) for correction in self.corrections],
        }


def read(path: Path, target: str | None = None, tensorflow: str | None = None) -> Reading:
    """`target` and `tensorflow` overrule the guide, or settle what it leaves open."""
    try:
        target = target and spec.check_target(target)
        tensorflow = tensorflow and spec.check_version(tensorflow)
    except ValueError as error:
        raise GpulabError(*str(error).split("\n", 1)) from None
    guide = decide(str(path), assemble(read_lines(path)), target, tensorflow)
    choice = choose(guide, tensorflow)
    return Reading(guide, choice, find_corrections(guide, choice))
