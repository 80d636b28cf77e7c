"""Weighs the signatures that a log has, and words their advice for the log's framework."""

from typing import Dict, List, NamedTuple, Optional

from . import Data
from .signatures import signatures


class Hit(NamedTuple):
    """Where a signature first matched, and whose message that was."""

    position: int
    evidence: str
    framework: Optional[str]


def causes(hits: Dict[str, Hit]) -> List[Data]:
    """The certain causes in the log's order, then the candidates, then the warnings."""
    known = signatures()
    found = sorted(hits, key=lambda name: hits[name].position)
    faults = [
        name
        for name in found
        if known[name].kind in ("cause", "symptom") and not set(known[name].unless) & set(found)
    ]
    standing = [name for name in faults if not is_explained(name, faults)]
    certain = [name for name in standing if known[name].kind == "cause"]
    warnings = [name for name in found if known[name].kind == "warning"]
    votes: Dict[str, List[Hit]] = {}
    for name in standing:
        for candidate in _candidates(name, hits[name].framework):
            votes.setdefault(candidate, []).append(hits[name])
    likeliest = sorted(votes, key=lambda name: -len(votes[name]))
    return (
        [_cause(name, hits[name], certain=True) for name in certain]
        + [_cause(name, votes[name][0], certain=False) for name in likeliest]
        + [_cause(name, hits[name], certain=True) for name in warnings]
    )


def is_explained(name: str, faults: List[str]) -> bool:
    """A general line gives way to a specific one, whichever of them comes first."""
    known = signatures()
    others = [other for other in faults if other != name]
    if known[name].is_explained_by(others):
        return True
    specific = [other for other in others if "any" not in known[other].explained_by]
    if known[name].kind == "cause":
        specific = [other for other in specific if known[other].kind == "cause"]
    return "any" in known[name].explained_by and bool(specific)


def _candidates(symptom: str, framework: Optional[str]) -> List[str]:
    known = signatures()
    return [
        name
        for name in known[symptom].candidates
        if not framework or not known[name].frameworks or framework in known[name].frameworks
    ]


def _cause(name: str, hit: Hit, certain: bool) -> Data:
    signature = signatures()[name]
    return {
        "id": name,
        "cause": signature.text("says", hit.framework),
        "evidence": hit.evidence,
        "fix": signature.text("fix", hit.framework),
        "certain": certain,
    }
