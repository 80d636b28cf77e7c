"""The administrator of a Wine host, who upgrades one environment again and again."""

import copy
import hashlib
import io
import json
import os
import random
import re
import shutil
import subprocess
import sys
import tarfile
import threading
import zipfile
from contextlib import contextmanager
from functools import partial
from http.server import BaseHTTPRequestHandler, SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
import yaml
from outside_windows import ROOT

from gpulab.labfile import spec
from gpulab.render import project
from rig.scenario import REPOSITORY

PROVISION = ("playbooks/provision.yml", "-i", "lab")
LAUNCHER = rf'"{ROOT}\bin\gpulab-course.cmd" python'
IMPORT = """
import json, os, sys, tensorflow
print("RESULT", json.dumps(os.path.basename(sys.prefix)))
"""
FILLERS = 600
FIRST_RELEASE = "e660964"
TRANSIENT = r"/gpulab/(cache/|state/reboot$)|__pycache__|^windows/(Logs|temp)/"


def _copy(source, target):
    """By hard links, but for the launchers, which may be written in place."""
    subprocess.run(["cp", "-al", source, target], check=True)
    shutil.rmtree(target / "bin")
    shutil.copytree(source / "bin", target / "bin")


@contextmanager
def _serving(address, handler):
    with ThreadingHTTPServer((address, 0), handler) as server:
        threading.Thread(target=server.serve_forever).start()
        try:
            yield f"{address}:{server.server_port}"
        finally:
            server.shutdown()


class Term:
    """What it learns goes into files, so that one check can be run alone after the earlier ones."""

    def __init__(self, lab, pc):
        self.lab, self.pc, self.work = lab, pc, lab.scenario.work
        self.root = pc.drive / "Program Files/gpulab"

    def note(self, name, value):
        (self.work / f"{name}.json").write_text(json.dumps(value))

    def noted(self, name):
        return json.loads((self.work / f"{name}.json").read_text())

    def provision(self, *options, status=0):
        run = self.lab.play(*PROVISION, *options)
        assert run.returncode == status, run.stdout[-6000:]
        return run

    def provision_as_first_release(self, *options):
        """With that commit's generator, roles and locks, from the repository's history."""
        archive = subprocess.run(
            ["git", "archive", FIRST_RELEASE], cwd=REPOSITORY, capture_output=True
        )
        if archive.returncode:
            pytest.skip(f"needs the commit {FIRST_RELEASE}")
        source, earlier = self.work / "release", copy.copy(self.lab)
        with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
            files.extractall(source, filter="data")
        scenario = source / "molecule" / self.lab.scenario.name
        earlier.project = scenario
        shutil.copy(self.lab.project / "lab.yml", scenario)
        shutil.copytree(self.lab.project / "inventories", scenario / "inventories")
        variables = os.environ | {"PYTHONPATH": str(source / "generator")}
        subprocess.run(
            [sys.executable, "-m", "gpulab", "generate", scenario], env=variables, check=True
        )
        run = earlier.play(*PROVISION, *options)
        assert run.returncode == 0, run.stdout[-6000:]

    def build_in_use(self, name):
        launcher = (self.root / f"bin/gpulab-{name}.cmd").read_text()
        return self.root / "builds" / re.search(r"\\builds\\([^\\]+)", launcher)[1]

    def stops(self, *options):
        """The status and the message of a run that fails."""
        self.provision(*options, status=2)
        report = self.lab.report("pc1")
        return report["status"], report["causes"][0]["evidence"]

    def working_build(self):
        """The one in which the launcher imports TensorFlow."""
        return self.pc.result(LAUNCHER, IMPORT)

    def state(self):
        """Without uv's cache, bytecode, logs, the note of a reboot, and sizes that vary by time."""
        files = {
            path: None if re.search(r"\.dist-info/|/state/", path) else size
            for path, size in self.pc.files().items()
            if not re.search(TRANSIENT, path, re.I)
        }
        texts = [*self.root.glob("bin/*"), *self.root.glob("share/**/kernel.json")]
        texts.append(self.root / "state/variables.json")
        contents = {path.name: path.read_text() for path in texts}
        return {**files, **contents, "variables": self.pc.variables()}

    def assert_state(self, name):
        found, noted = self.state(), self.noted(name)
        differing = (k for k in sorted({*found, *noted}) if found.get(k, "-") != noted.get(k, "-"))
        assert {key: (found.get(key, "-"), noted.get(key, "-")) for key in differing} == {}

    def save(self):
        """Keeps gpulab's folder and PATH as they are now."""
        _copy(self.root, self.work / "saved")
        self.note("path", self.pc.variable("Path")[0])

    def go_back(self):
        shutil.rmtree(self.root)
        _copy(self.work / "saved", self.root)
        self.pc.host.set_variable("Path", self.noted("path"), "REG_EXPAND_SZ")

    def use_cudnn(self, name, **entries):
        """Another cuDNN in lab.yml means a download, an unpacking, a build and a switch."""
        library = (self.pc.drive / "rig/nvcuda.dll").read_bytes()
        files = {f"cuda/include/{n}.h": random.Random(n).randbytes(20_000) for n in range(FILLERS)}
        data = io.BytesIO()
        with zipfile.ZipFile(data, "w") as archive:
            for path, content in {"cuda/bin/cudnn64_7.dll": library, **files, **entries}.items():
                archive.writestr(zipfile.ZipInfo(path), content)
        (self.work / "served" / name).write_bytes(data.getvalue())
        with self.editing() as lab:
            upstream = lab["artifacts"]["python"]["url"].rpartition("/")[0]
            sha256 = hashlib.sha256(data.getvalue()).hexdigest()
            lab["artifacts"]["cudnn"] = {"url": f"{upstream}/{name}", "sha256": sha256}

    @contextmanager
    def editing(self):
        path = self.lab.project / "lab.yml"
        yield (lab := yaml.safe_load(path.read_text()))
        path.write_text(yaml.safe_dump(lab, sort_keys=False))
        project.generate(spec.load(self.lab.project))

    def school_server(self):
        """Serves upstream's files at a loopback address that no_proxy does not cover."""
        handler = partial(SimpleHTTPRequestHandler, directory=self.work / "served")
        return _serving("127.0.0.2", handler)

    @contextmanager
    def refusing_server(self, *statuses):
        """Answers with one status after the other. Yields its address and those given so far."""
        answered = []

        class Refuser(BaseHTTPRequestHandler):
            def do_GET(self):
                answered.append(statuses[len(answered)])
                self.send_response(answered[-1])
                self.send_header("Retry-After", "1")
                self.send_header("Content-Length", "0")
                self.end_headers()

        with _serving("127.0.0.1", Refuser) as address:
            yield address, answered

    @contextmanager
    def upstream_fault(self, mode, after):
        fault = self.work / "served.fault"
        fault.write_text(json.dumps({"match": ".zip", "mode": mode, "after": after}))
        try:
            yield
        finally:
            fault.unlink()
