"""Downloads from a server that is overloaded or breaks off."""

import hashlib
import socket
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import rattler
import yaml

from ansible_collections.gpulab.lab.plugins.module_utils.linux import HostError, tools, transfer
from ansible_collections.gpulab.lab.plugins.module_utils.linux.store import Registries
from gpulab.errors import SettingError
from gpulab.lock.sdists import inspect_sdist
from support import REPOSITORY

PAGE = b'<a href="six-1.whl">six</a>'
LOCK = REPOSITORY / "molecule/debian-old/locks/oldest.lock"


@contextmanager
def serving(answer):
    class Handler(BaseHTTPRequestHandler):
        do_GET = answer

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def answering(statuses):
    def answer(request):
        request.send_response(statuses.pop(0))
        request.send_header("Retry-After", "0")
        request.end_headers()
        request.wfile.write(PAGE)

    return serving(answer)


@pytest.mark.parametrize("status", [408, 429])
def test_a_server_that_asks_for_patience_is_asked_again(tmp_path, status):
    with answering([status, status, 200, status, 200]) as url:
        transfer.download(url, tmp_path / "file", hashlib.sha256(PAGE).hexdigest())
        assert Registries(url, "").link("six", bool) == f"{url}/six/six-1.whl"
    assert (tmp_path / "file").read_bytes() == PAGE


@pytest.mark.parametrize(("status", "asked"), [(429, transfer.TRIES), (404, 1)])
def test_asking_again_has_an_end(tmp_path, status, asked):
    statuses = [status] * 20
    with answering(statuses) as url, pytest.raises(transfer.TransferError, match=str(status)):
        transfer.download(url, tmp_path / "file", "0" * 64)
    assert 20 - len(statuses) == asked


def breaking(faults):
    """Each request meets the next fault. Once there is none left, the page comes whole."""

    def answer(request):
        fault = faults.pop(0) if faults else None
        if fault == "silence":
            request.connection.recv(1)
        elif fault in (404, 503):
            request.send_error(fault)
        elif fault != "hangs up":
            request.send_response(200)
            request.send_header("Content-Length", len(PAGE))
            request.end_headers()
            request.wfile.write(PAGE[:5] if fault == "ends early" else PAGE)

    return serving(answer)


@pytest.mark.parametrize("fault", [503, "hangs up", "ends early"])
def test_an_index_page_is_asked_for_again_after_a_fault_that_may_pass(fault):
    with breaking([fault, fault]) as url:
        assert Registries(url, "").link("six", bool) == f"{url}/six/six-1.whl"


def test_an_index_page_is_asked_for_again_after_a_failed_name_lookup(monkeypatch):
    real_lookup = socket.getaddrinfo

    def fail_once(*arguments):
        monkeypatch.setattr(socket, "getaddrinfo", real_lookup)
        raise socket.gaierror(socket.EAI_AGAIN, "Temporary failure in name resolution")

    with breaking([]) as url:
        monkeypatch.setattr(socket, "getaddrinfo", fail_once)
        assert Registries(url, "").link("six", bool) == f"{url}/six/six-1.whl"


@pytest.mark.parametrize(("fault", "asked"), [("ends early", 3), (404, 1), ("silence", 1)])
def test_asking_for_an_index_page_has_an_end(monkeypatch, fault, asked):
    if fault == "silence":
        monkeypatch.setattr(transfer, "TIMEOUT", 1)
    faults = [fault] * 20
    with breaking(faults) as url, pytest.raises(transfer.TransferError, match=f"{url}/six/: "):
        Registries(url, "").link("six", bool)
    assert 20 - len(faults) == asked


def test_a_source_package_that_ends_early_is_named():
    with breaking(["ends early"]) as url, pytest.raises(SettingError, match=r"read six-1\.tar"):
        inspect_sdist(f"{url}/six-1.tar.gz", "0" * 64)


def test_nothing_is_still_at_work_once_a_pythons_install_has_failed(tmp_path):
    """One download breaks while another is under way. That one's connection must end too."""
    packages = {p["name"]: p for p in yaml.safe_load(LOCK.read_text())["interpreter"]}
    upstream, held, waiting = rattler.Channel("conda-forge").base_url, [], threading.Semaphore(0)

    def answer(request):
        if "/libzlib-" in request.path:
            waiting.acquire(timeout=30)
            return  # hangs up without an answer
        with transfer.request(upstream + request.path[1:]) as real:
            start = real.read(100_000)
        request.send_response(200)
        request.send_header("Content-Length", packages["python"]["size"])
        request.end_headers()
        request.wfile.write(start)
        held.append(request)
        time.sleep(0.5)
        waiting.release()
        request.connection.settimeout(60)
        with suppress(ConnectionError):
            request.connection.recv(1)
        held.remove(request)

    with serving(answer) as url:
        with pytest.raises(HostError, match="Python cannot be installed") as failed:
            both = [packages["python"], packages["libzlib"]]
            tools.install_python(tmp_path, tmp_path / "python", both, url)
        for _ in range(100):
            time.sleep(0.1 if held else 0)
        assert (held, list(tmp_path.iterdir())) == ([], [])
    assert "libzlib" in str(failed.value)
