import json

import pytest
from recorded_plans import CASES, FOLDER, outcome


@pytest.mark.parametrize(
    ("target", "name"), [(target, name) for target, plans in CASES.items() for name in plans]
)
def test_the_plan_is_as_recorded(target, name):
    recorded = json.loads((FOLDER / f"{target}.json").read_text())
    assert outcome(CASES[target][name]) == recorded[name]
