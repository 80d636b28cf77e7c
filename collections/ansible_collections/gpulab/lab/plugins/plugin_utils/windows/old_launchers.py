"""Writes an environment's commands, such as jupyter.exe, again as pip would. Its Python runs this.

A command is a program with a zip file in it. uv puts more data after the zip file, and before 3.8
Python cannot read such a file. This keeps to Python 3.6.
"""

import configparser
import importlib
import sys
import sysconfig
from pathlib import Path


class EntryPoints(configparser.RawConfigParser):
    def optionxform(self, optionstr: str) -> str:
        return optionstr  # A command's name keeps its capitals.


def write_commands() -> None:
    # pip has no new releases for these Pythons, so its copy of distlib stays where it is.
    scripts = importlib.import_module("pip._vendor.distlib.scripts")
    maker = scripts.ScriptMaker(None, str(Path(sys.executable).parent))
    maker.clobber, maker.variants = True, {""}
    for file in Path(sysconfig.get_path("purelib")).glob("*.dist-info/entry_points.txt"):
        points = EntryPoints(delimiters=["="], strict=False)
        points.read(str(file), encoding="utf-8")
        for section in ("console_scripts", "gui_scripts"):
            for name, target in points.items(section) if points.has_section(section) else []:
                maker.make(f"{name} = {target}", {"gui": section == "gui_scripts"})


if __name__ == "__main__":
    write_commands()
