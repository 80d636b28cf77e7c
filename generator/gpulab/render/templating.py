"""The generator's Jinja, with [[ ]] and [% %] so that Ansible's braces pass through untouched."""

import json
import re
from functools import cache
from pathlib import Path
from typing import Any

import jinja2
import yaml

from ansible_collections.gpulab.lab.plugins.module_utils.checker.wording import release_title

TEMPLATES = Path(__file__).with_name("templates")
HEADER = "Written by `gpulab generate` from lab.yml. Change that file, not this one."


class _Dumper(yaml.SafeDumper):
    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, indentless=False)

    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_text(self, text: str) -> yaml.ScalarNode:
        # Ansible never templates what is tagged !unsafe, wherever the value travels.
        if re.search(r"\{[{%#]", text):
            return self.represent_scalar("!unsafe", text, style='"')
        return self.represent_str(text)


_Dumper.add_representer(str, _Dumper.represent_text)


def to_yaml(data: Any) -> str:
    """Data as YAML that Ansible reads back as the same data, whatever text it holds."""
    return yaml.dump(data, Dumper=_Dumper, sort_keys=False, width=140, allow_unicode=True).rstrip()


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES),
        block_start_string="[%",
        block_end_string="%]",
        variable_start_string="[[",
        variable_end_string="]]",
        comment_start_string="[#",
        comment_end_string="#]",
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {"to_yaml": to_yaml, "quoted": json.dumps, "release": release_title}
    environment.globals["header"] = HEADER
    return environment


def render(template: str, **values: Any) -> bytes:
    return _environment().get_template(f"{template}.j2").render(values).encode()


def render_folder(templates: str, folder: Path, **values: Any) -> dict[Path, bytes]:
    """By their paths in the lab. A template that renders nothing makes no file.

    Nor does one whose name starts with `_`, which other templates include.
    """
    found = (path.relative_to(TEMPLATES) for path in (TEMPLATES / templates).rglob("[!_]*.j2"))
    names = (path.with_suffix("") for path in found)
    files = {
        folder / name.relative_to(templates): render(name.as_posix(), **values) for name in names
    }
    return {path: content for path, content in files.items() if content}
