"""Gives a failure the advice of the signatures that match it."""

import io
import re
from typing import List, Optional

from . import Data
from .logs import diagnose
from .signatures import signatures

GUESSES = 3
ABOUT_THE_GPU = re.compile("gpu|cuda|cudnn|cublas|nvidia", re.I)


def advised(
    fix: str, failure: Optional[str], log: str = "", framework: Optional[str] = None
) -> Data:
    """The fields `fix` and, only if a signature matches, `diagnosis`.

    The failure's own words count before the rest of the log. `fix` may end in a command, so
    nothing is ever written after it. `framework` is tensorflow, torch or jax.
    """
    if not failure:
        return {"fix": fix}
    causes = _causes(failure, framework, needs_gpu=True)
    if not causes or _is_vague(causes[0]):
        needs_gpu = bool(ABOUT_THE_GPU.search(failure))
        causes = _causes(f"{failure}\n{log}", framework, needs_gpu) or causes
    if not causes:
        return {"fix": fix}
    if causes[0]["certain"]:
        return {"fix": f"{causes[0]['cause']} {causes[0]['fix']}", "diagnosis": [causes[0]["id"]]}
    guesses = [
        f"({number}) {cause['cause']} {cause['fix']}"
        for number, cause in enumerate(causes[:GUESSES], 1)
    ]
    otherwise = [f"If none of these fits: {fix}"] if fix else []
    return {
        "fix": " ".join(["Possible causes:", *guesses, *otherwise]),
        "diagnosis": [cause["id"] for cause in causes],
    }


def _causes(text: str, framework: Optional[str], needs_gpu: bool) -> List[Data]:
    """Without the warnings: a healthy run prints them too, so they explain no failure."""
    found = diagnose(io.BytesIO(text.encode(errors="replace")), framework, needs_gpu)["causes"]
    return [cause for cause in found if signatures()[cause["id"]].kind == "cause"]


def _is_vague(cause: Data) -> bool:
    """Whether another line of the log could name a better cause."""
    return not cause["certain"] or bool(signatures()[cause["id"]].explained_by)
