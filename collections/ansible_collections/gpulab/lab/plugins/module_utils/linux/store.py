"""A folder with every file that a lab's locks name, laid out so that any web server can be its mirror.

files/SHA256/NAME   vendors' files        wheels/NAME, simple/PROJECT/   a Python package index
conda/SUBDIR/NAME   the Linux Pythons
"""

from __future__ import annotations

import html
import json
import os
import re
import tempfile
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from urllib.parse import quote, unquote, urljoin, urlsplit

from . import HostError, files, transfer
from .inputs import MirrorEntry
from .limits import STEP_SECONDS
from .progress import Meter
from .run import run_limited
from .transfer import TransferError

FORMAT = 1
RECORD = ".gpulab-store.json"
# A line of an index page, and the path of its wheel.
LINK = re.compile(r'(<a href="\.\./\.\./([^"#]+)#sha256=\w+">[^<]+</a>\n)')


@dataclass(frozen=True)
class Registries:
    index: str
    channel: str

    @classmethod
    def of(cls, uv: str, channel: str) -> Registries:
        """The index that uv would use here, whichever of its settings names it."""
        command = [uv, "pip", "compile", "--emit-index-url", "--no-header", "--color=never", "-"]
        with tempfile.TemporaryDirectory() as cache:
            done = run_limited([*command, "--cache-dir", cache], STEP_SECONDS)
        if not (named := re.search(r"--index-url (\S+)", done.output)):
            raise HostError(
                "uv did not say which package index it uses. Check UV_DEFAULT_INDEX and uv.toml. "
                f"uv printed: {done.errors.strip()}"
            )
        return cls(os.environ.get("UV_DEFAULT_INDEX") or named[1], channel)

    def url_of(self, entry: MirrorEntry) -> str:
        if "conda" in entry:
            return f"{self.channel.rstrip('/')}/{quote(entry['conda'])}"
        if "url" in entry:
            return entry["url"]
        name = Path(entry["path"]).name
        registries = replace(self, index=entry.get("index", self.index))
        return registries.link(
            entry["project"], lambda to: unquote(urlsplit(to).path).split("/")[-1] == name
        )

    def link(self, project: str, is_wanted: Callable[[str], bool]) -> str:
        page = f"{self.index.rstrip('/')}/{project}/"
        if page.startswith("file:"):  # A folder has no server to find its index page.
            page += "index.html"
        text, address = transfer.index_page(page)
        base = page if address == transfer.public(page) else address
        for link in map(html.unescape, re.findall(r'href="([^"]+)"', text)):
            if is_wanted(link):
                return urljoin(base, link.partition("#")[0])
        raise TransferError(
            f"the package index no longer lists this file at {transfer.public(page)}"
        )


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        try:
            record = json.loads((folder / RECORD).read_bytes())
        except (OSError, ValueError):
            record = {"version": FORMAT, "files": {}}
        if record["version"] > FORMAT:
            raise HostError(
                f"{folder} was filled by a newer gpulab. Upgrade gpulab, or use another folder."
            )
        # By path, the hash, size and time that it had when it was last checked.
        self._checked: dict[str, str] = record["files"]
        self._saved = dict(self._checked)

    def _signature(self, entry: MirrorEntry) -> str:
        info = (self.folder / entry["path"]).stat()
        return f"{entry['sha256']} {info.st_size} {int(info.st_mtime)}"

    def has(self, entry: MirrorEntry) -> bool:
        """A file is hashed only when it is new here, or has changed since."""
        try:
            signature = self._signature(entry)
            if self._checked.get(entry["path"]) != signature:
                transfer.check(self.folder / entry["path"], entry["sha256"])
        except (OSError, TransferError):
            return False
        self._checked[entry["path"]] = signature
        return True

    def fill(
        self,
        entries: list[MirrorEntry],
        url_of: Callable[[MirrorEntry], str],
        jobs: int,
        progress: Callable[[MirrorEntry, int], None] = lambda *_: None,
    ) -> dict[str, TransferError]:
        """Returns the failures by path. One does not stop the others."""
        failures = {}
        meter = Meter({entry["path"]: entry["size"] for entry in entries})

        def fetch(entry: MirrorEntry) -> None:
            dest, measure = self.folder / entry["path"], partial(meter.note, entry["path"])
            try:
                transfer.download(
                    url_of(entry), dest, entry["sha256"], partial(progress, entry), measure
                )
                self._checked[entry["path"]] = self._signature(entry)
            except TransferError as error:
                failures[entry["path"]] = error
                meter.leave_out(entry["path"])

        pool = ThreadPoolExecutor(jobs)
        try:
            with meter:
                # The largest first, so that none is left to run alone at the end.
                list(pool.map(fetch, sorted(entries, key=lambda e: -(e["size"] or 10**12))))
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
        return failures

    def stale_pages(self, entries: list[MirrorEntry]) -> dict[Path, str]:
        """The index pages that are not as they should be.

        A page keeps the wheels that it lists already, since another lab's locks may name them.
        """
        wanted: dict[str, dict[str, str]] = defaultdict(dict)
        for entry in (entry for entry in entries if "project" in entry):
            target = f"../../{quote(entry['path'])}#sha256={entry['sha256']}"
            link = f'<a href="{target}">{Path(entry["path"]).name}</a>\n'
            wanted[entry["project"]][entry["path"]] = link
        stale = {}
        for project, links in wanted.items():
            page = self.folder / "simple" / project / "index.html"
            old = page.read_text(errors="replace") if page.exists() else ""
            kept = {
                path: link
                for link, quoted in LINK.findall(old)
                if (path := unquote(quoted)) in links or (self.folder / path).exists()
            }
            new = "<!DOCTYPE html>\n" + "".join((kept | links).values())
            if new != old:
                stale[page] = new
        return stale

    def save(self, entries: list[MirrorEntry]) -> None:
        texts = self.stale_pages(entries)
        if self._checked != self._saved:
            texts[self.folder / RECORD] = json.dumps(
                {"version": FORMAT, "files": dict(self._checked)}
            )
        for path, text in texts.items():
            files.write(path, text)
