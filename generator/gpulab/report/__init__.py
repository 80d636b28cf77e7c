"""`gpulab report`: the state of every host, from the reports that the playbooks left."""

import configparser
import os
from datetime import UTC, datetime
from pathlib import Path

from rich.console import Console

from ansible_collections.gpulab.lab.plugins.module_utils.checker.wording import printable
from ansible_collections.gpulab.lab.plugins.plugin_utils.fleet import fleet, records, table
from gpulab.cli.terminal import say
from gpulab.errors import GpulabError
from gpulab.labfile import spec
from gpulab.report import formats, output, page, today

WRITERS = {"csv": formats.as_csv, "junit": formats.as_junit, "html": page.as_html}
DAY = 24 * 3600
USUAL_INVENTORY = today.InventoryOptions()


def reports_folder(folder: Path) -> Path:
    """Where a playbook that is run in the lab's folder puts its reports."""
    if named := os.environ.get("GPULAB_REPORTS"):
        return folder / _expanded(named)
    config = folder / _expanded(os.environ.get("ANSIBLE_CONFIG", "ansible.cfg"))
    if config.is_dir():
        config /= "ansible.cfg"
    if not config.exists():
        config = folder / "ansible.cfg"
    parser = configparser.ConfigParser(inline_comment_prefixes=[";"], interpolation=None)
    try:
        parser.read(config, "utf-8")
    except (configparser.Error, UnicodeError):
        fix = "`ansible-config dump` shows why. `gpulab generate --force` writes the lab's anew."
        raise GpulabError("is not a valid INI file", fix, str(config)) from None
    if named := parser.get("callback_gpulab_report", "directory", fallback=None):
        return config.parent / _expanded(named.strip("\"'"))
    return folder / "reports"


def _expanded(path: str) -> str:
    return os.path.expanduser(os.path.expandvars(path))


def load(folder: Path, max_age: float) -> list[fleet.Row]:
    """`max_age` is in days."""
    return _judge(folder, max_age, USUAL_INVENTORY)[0]


def _judge(
    folder: Path, max_age: float, options: today.InventoryOptions
) -> tuple[list[fleet.Row], fleet.Context]:
    now = datetime.now(UTC)

    def stale(checked: datetime) -> str | None:
        age = (now - checked).total_seconds() / DAY
        if age < -1:
            return "Its last check is dated in the future."
        return f"Its last check is more than {max_age:g} days old." if age > max_age else None

    stored = reports_folder(folder)
    try:
        last_run = records.read_last_run(stored)
    except (OSError, ValueError, RecursionError) as error:
        where = str(stored / "inventory.json")
        raise GpulabError(f"it cannot be read: {error}", fleet.VERIFY, where) from None
    reports = records.read_hosts(stored)
    if os.path.lexists(folder / "lab.yml"):
        hosts, context = today.wish(spec.load(folder), options, last_run, reports)
        counted = {name: report for name, report in reports.items() if name in hosts}
    elif options.sources:
        raise GpulabError(f"-i needs {folder / 'lab.yml'}", "Name the lab's folder.")
    else:
        note = "There is no lab.yml here, so the results are compared with what the last run asked for."
        hosts, counted = last_run["hosts"], reports
        sources = last_run["inventories"] or fleet.NO_CONTEXT.inventories
        context = fleet.Context(last_run["errors"], [note], sources)
    if not (reports or last_run["hosts"] or context.errors):
        fix = "Run `ansible-playbook site.yml -i lab` in the lab's folder first."
        raise GpulabError(f"there are no reports in {stored}", fix)
    return fleet.compare(hosts, counted, stale), context


def show(
    folder: Path,
    max_age: float,
    as_json: bool,
    files: dict[str, str],
    options: today.InventoryOptions = USUAL_INVENTORY,
) -> int:
    """`files` gives the file for each format. Returns the exit status."""
    printed = [kind for kind, file in files.items() if file == "-"]
    if len(printed) > 1 or (printed and as_json):
        raise GpulabError("only one format can be printed", "Give the others a file.")
    rows, context = _judge(folder, max_age, options)
    for kind, file in files.items():
        output.write(WRITERS[kind](rows, context).encode(errors="replace"), file)
    if as_json:
        print(formats.as_json(rows, context))
    if printed or as_json:
        for error in context.errors:
            say(f"error: {printable(error)}")
    else:
        console = Console()
        for text, colour in table.lines(rows, context):
            if colour and console.is_terminal:
                console.out(text, style=colour, highlight=False)
            else:
                print(text)
    return 0 if all(row.passes for row in rows) and not context.errors else 1
