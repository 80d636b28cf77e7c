"""What a plan holds: the arguments of the modules that change a Windows host."""

from __future__ import annotations

from dataclasses import dataclass, field

from ansible_collections.gpulab.lab.plugins.module_utils.linux import Data


@dataclass
class Switch:
    """One call of gpulab_win_switch, which takes these in order."""

    watch: Data | None = None
    needs: list[str] = field(default_factory=list)
    folders: list[str] = field(default_factory=list)
    # Commands that set a folder's permissions.
    protect: list[list[str]] = field(default_factory=list)
    files: list[Data] = field(default_factory=list)
    variables: list[Data] = field(default_factory=list)
    # Trees that are cleared of what somebody added, which goes to TREE.kept.
    move_added: list[Data] = field(default_factory=list)
    delete: list[str] = field(default_factory=list)
    # Trees that go, after the same clearing.
    trees: list[Data] = field(default_factory=list)
    # Claimed paths. One that a program holds stays for the next run.
    leftovers: list[str] = field(default_factory=list)
    delete_if_empty: list[str] = field(default_factory=list)
    # It goes with gpulab's folder, if nothing else is left there.
    marker: str | None = None

    def write(self, path: object, content: str) -> None:
        self.files.append({"path": str(path), "content": content})


@dataclass
class Steps:
    """`installs` says in words what is to be installed. `settings` and `tidying` follow it."""

    installs: list[str] = field(default_factory=list)
    settings: list[str] = field(default_factory=list)
    tidying: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    prepare: Switch | None = None
    long_paths: bool = False
    downloads: list[Data] = field(default_factory=list)
    installers: list[Data] = field(default_factory=list)
    unpacks: list[Data] = field(default_factory=list)
    builds: list[Data] = field(default_factory=list)
    switch: Switch = field(default_factory=Switch)
    shortcuts: list[Data] = field(default_factory=list)
    reboot: Data | None = None
    disk_bytes: int = 0
