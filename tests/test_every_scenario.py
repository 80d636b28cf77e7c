import pytest

from rig import every_scenario
from support import REPOSITORY

# Stands in for molecule, with the lines that the table is read from.
MAKEFILE = """
test-lab: $(SCENARIO)
broken:
	@echo "ERROR    broken ➜ converge: Executed: Failed"; false
checked:
	@printf '==== 1 failed, 11\\n  passed in 61.20s (0:01:01) ====\\nchecked ➜ verify: Executed: Failed\\n'; false
good:
	@echo "==== 12 passed in 3.10s ===="
"""


@pytest.fixture
def repository(tmp_path):
    (tmp_path / "Makefile").write_text(MAKEFILE)
    for name in ("broken", "checked", "good"):
        (tmp_path / "molecule" / name).mkdir(parents=True)
        (tmp_path / "molecule" / name / "molecule.yml").touch()
    return tmp_path


def test_a_failure_ends_no_other_scenario_and_is_in_the_table(repository):
    assert every_scenario.main(["--jobs=2"], repository) == 1
    assert (repository / "build/test-all/results.md").read_text().splitlines()[2:] == [
        "| `broken` | Failed in converge | None ran | 0 |",
        "| `checked` | Failed in verify | 1 failed, 11 passed | 0 |",
        "| `good` | Passed | 12 passed | 0 |",
    ]
    assert every_scenario.main(["good"], repository) == 0


def test_an_unknown_scenario_is_named_before_any_runs(repository, capsys):
    with pytest.raises(SystemExit):
        every_scenario.main(["good", "god"], repository)
    assert "there is no scenario god" in capsys.readouterr().err
    assert not (repository / "build").exists()


def test_every_scenario_is_in_the_manual():
    manual = (REPOSITORY / "docs/testing.md").read_text()
    assert [
        name for name in every_scenario.scenarios(REPOSITORY) if f"`{name}`" not in manual
    ] == []
