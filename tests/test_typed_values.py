"""What the generator renders fits the types that the plans are checked against."""

import json
from pathlib import Path
from types import UnionType
from typing import get_args, get_origin, get_type_hints, is_typeddict

import pytest
import yaml

from ansible_collections.gpulab.lab.plugins.module_utils.linux import inputs
from ansible_collections.gpulab.lab.plugins.plugin_utils.windows.rules import WindowsRules
from gpulab.labfile import spec
from gpulab.render import ansible_project, project
from support import REPOSITORY


def misfits(value, kind, place=""):
    """The places in the value that are missing, undeclared or of another type."""
    origin, arguments = get_origin(kind), get_args(kind)
    if origin is UnionType:
        return min((misfits(value, choice, place) for choice in arguments), key=len)
    if is_typeddict(kind) and isinstance(value, dict):
        hints = get_type_hints(kind)
        wrong_keys = (kind.__required_keys__ - value.keys()) | (value.keys() - hints.keys())
        if wrong_keys:
            return [f"{place}.{key}" for key in sorted(wrong_keys)]
        parts = [(key, item, hints[key]) for key, item in value.items()]
    elif origin is dict and isinstance(value, dict):
        parts = [(key, item, arguments[1]) for key, item in value.items()]
    elif origin is list and isinstance(value, list):
        parts = [(index, item, arguments[0]) for index, item in enumerate(value)]
    else:
        return [] if type(value) is kind else [place]
    return [found for key, item, hint in parts for found in misfits(item, hint, f"{place}.{key}")]


@pytest.fixture(scope="module")
def files():
    lab = spec.load(REPOSITORY)
    return ansible_project.render_project(lab, *project.locked(lab))


def test_the_example_lab_fits_the_declared_types(files):
    found = yaml.safe_load(files[Path("playbooks/vars/lab.yml")])
    assert misfits(found["gpulab_linux"] | found["gpulab_gpus"], inputs.LinuxRules) == []
    assert misfits(found["gpulab_windows"] | found["gpulab_gpus"], WindowsRules) == []
    for name, env in found["gpulab_environments"].items():
        is_native = env["target"] == "windows-native-tf210"
        assert (
            misfits(env, inputs.Environment if is_native else inputs.LinuxEnvironment, name) == []
        )
    entries = json.loads(files[Path("playbooks/files/mirror.json")])["entries"]
    assert misfits(entries, list[inputs.MirrorEntry]) == []


def test_a_misfit_is_found():
    values = [{"min": 3.5, "below": None}, {"below": "9"}, {"min": "", "below": "", "max": ""}]
    assert misfits(values, list[inputs.Capabilities]) == [".0.min", ".1.min", ".2.max"]
