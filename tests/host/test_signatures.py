import fnmatch
import graphlib

from ansible_collections.gpulab.lab.plugins.module_utils.checker.causes import is_explained
from ansible_collections.gpulab.lab.plugins.module_utils.checker.signatures import (
    signatures,
    words_of,
)


def test_every_signature_is_complete():
    known = signatures()
    suggested = {name for signature in known.values() for name in signature.candidates}
    for name, signature in known.items():
        assert signature.signs or name in suggested or signature.kind == "ordinary"
        has_advice = bool(signature.text("says") and signature.text("fix"))
        assert (signature.kind in ("cause", "warning")) == has_advice, name
        assert all(text.endswith(".") for text in signature.texts.values()), name
        for other in (*signature.explained_by, *signature.unless, *signature.candidates):
            assert other == "any" or fnmatch.filter(known, other), name


def test_every_sign_can_match():
    for signature in signatures().values():
        for sign in signature.signs:
            quoted = sign.phrase.startswith('"')
            example = sign.phrase[1:-1] if quoted else sign.phrase.replace("*", "x").strip("^$")
            text = f"\n{example}".encode().lower()
            assert sign.words <= words_of(text), sign.phrase
            assert any(sign.matches(text)), sign.phrase


def test_no_faults_explain_each_other_away_in_a_circle():
    faults = {n: entry for n, entry in signatures().items() if entry.kind in ("cause", "symptom")}
    explainers = {
        name: [other for other in faults if is_explained(name, [other])] for name in faults
    }
    assert set(graphlib.TopologicalSorter(explainers).static_order()) == set(faults)
