"""The machine's variables: as found, as wanted, and as they would be without gpulab."""

from __future__ import annotations

from ansible_collections.gpulab.lab.plugins.module_utils.linux import Data

from . import records, search_path
from .layout import Layout
from .steps import Switch

PATH = "Path"
# Those that gpulab sets, and that an installer is not left to change.
WATCHED = [PATH, "JUPYTER_PATH", "CUDA_PATH*"]


def _by_name(variables: Data) -> Data:
    """Windows ignores the case of a name."""
    return {PATH if n.upper() == "PATH" else n.upper(): stored for n, stored in variables.items()}


class Variables:
    """Each is its `value` and its registry `kind`, or None where it is not set."""

    def __init__(self, found: Data, layout: Layout) -> None:
        self._layout, self._found = layout, _by_name(found["variables"])
        self._saved, record = (
            records.read(found["records"].get(path.name), path)
            for path in (layout.path_record, layout.variables_record)
        )
        self._recorded: Data = record.get("variables", {})
        self._record, self._wanted = dict(self._recorded), self._mended()

    def _mended(self) -> Data:
        """Without what an installer did whose run was cut off."""
        if not (saved := self._saved):
            return dict(self._found)
        now = self._found.get(PATH, {}).get("value", "")
        path = search_path.recover(saved["value"], saved["expanded"], now)
        others = _by_name(saved.get("variables", self._found))
        return {**others, PATH: {"value": path, "kind": saved["kind"]}}

    @property
    def names(self) -> list[str]:
        return sorted(self._wanted)

    def value(self, name: str) -> str:
        return str((self._wanted.get(name) or {}).get("value", ""))

    def set(self, name: str, value: str) -> None:
        """It keeps the registry type that it has."""
        if value != self.value(name):
            new = {"kind": "ExpandString" if name == PATH else "String"}
            self._record[name] = {"before": self.original(name), "set": value}
            self._wanted[name] = {**(self._wanted.get(name) or new), "value": value}

    def original(self, name: str) -> Data | None:
        """As it was before gpulab, with whatever others have changed since."""
        now, entry = self._wanted.get(name), self._record.get(name, {"before": None, "set": ""})
        if not (now and now["value"]):
            return now
        before: Data | None = entry["before"]
        if now["value"] == entry["set"]:
            return before
        added = search_path.added((before or {}).get("value", ""), entry["set"])
        value = search_path.without(now["value"], added, self._layout.root)
        return {**now, "value": value} if value else None

    def restore(self, name: str) -> None:
        self._wanted[name] = self.original(name)

    @property
    def changed(self) -> list[str]:
        names = sorted({*self._found, *self._wanted})
        return [name for name in names if self._found.get(name) != self._wanted.get(name)]

    def add_to(self, switch: Switch) -> None:
        if self._record != self._recorded:
            switch.write(self._layout.variables_record, records.dump(variables=self._record))
        switch.variables += [
            {"name": name, "seen": self._found.get(name), "wanted": self._wanted.get(name)}
            for name in self.changed
        ]
        switch.delete += [str(self._layout.path_record)] * self.cut_off

    @property
    def cut_off(self) -> bool:
        return bool(self._saved)
