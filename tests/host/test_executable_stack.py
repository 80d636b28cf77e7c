"""The scenario debian-releases does this with TensorRT's own library, on Debian 13."""

import os
import re
import subprocess
import tarfile

import pytest
from hosts import environment

from ansible_collections.gpulab.lab.plugins.module_utils.linux import builds, trees, vendor

BUILDER = "libnvinfer_builder_resource.so.8.5.3"


def library(path):
    path.parent.mkdir(parents=True)
    compiler = ["gcc", "-shared", "-xc", "-", "-z", "execstack", "-o", path]
    subprocess.run(compiler, input=b"int answer;", check=True)
    return path


def stack(path):
    segments = subprocess.check_output(["readelf", "--program-headers", "--wide", path], text=True)
    return re.search(r"GNU_STACK.* (RWE?) ", segments)[1]


def test_it_is_cleared_when_the_tar_is_unpacked(tmp_path):
    assert stack(library(tmp_path / "top/lib" / BUILDER)) == "RWE"
    with tarfile.open(tmp_path / "tar", "w") as archive:
        archive.add(tmp_path / "top", "top")
    vendor.install_library(tmp_path / "tar", tmp_path / "tensorrt/8", [BUILDER])
    assert stack(tmp_path / "tensorrt/8/lib" / BUILDER) == "RW"


def test_an_earlier_install_is_mended_in_place_and_uvs_cache_is_not_changed(tmp_path):
    tree, build = tmp_path / "tensorrt/8", tmp_path / "builds/course"
    unpacked = library(tree / "targets/lib" / BUILDER)
    (tree / "lib").symlink_to("targets/lib")
    from_wheel = library(build / "lib/python3.10/site-packages/tensorrt" / BUILDER)
    os.link(from_wheel, tmp_path / "cached")
    recipe = {"root": str(tmp_path), "name": "course", "tensorflow": "2.14", "gpu_wheels": False}
    (tmp_path / "current").symlink_to(build)
    for folder in (tree, build):
        trees.seal(folder)
    builds.update_scripts(recipe | {"vendor": {"tensorrt": str(tree)}}, tmp_path / "current")
    assert [stack(path) for path in (unpacked, from_wheel, tmp_path / "cached")] == [
        "RW",
        "RW",
        "RWE",
    ]
    assert (trees.fault(tree), trees.fault(build)) == (None, None)


@pytest.mark.parametrize("cuda", ["runfile", "pip"])
def test_verify_opens_the_builders_library(cuda):
    env = environment(tensorflow="2.14", python="3.10", cuda=cuda)
    assert BUILDER in env["libraries"]["tensorrt"]
