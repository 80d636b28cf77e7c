"""Downloads one file: resumed where it broke off, and in its place only once its hash is right."""

from __future__ import annotations

import base64
import errno
import hashlib
import http.client
import os
import re
import socket
import ssl
import threading
import time
import urllib.error
import urllib.request
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any, Optional
from urllib.parse import unquote, urlsplit

BLOCK, TIMEOUT, TRIES = 1 << 20, 60, 4
# Request Timeout and Too Many Requests, which a whole room at once can cause.
ASK_AGAIN = (408, 429)
# A lab reads hundreds of index pages. To report a dead index soon, a page gets fewer tries than a
# file, and no second try after a timeout.
PAGE_TRIES = 3
CONNECTION_FAULTS = (ConnectionError, socket.gaierror, ssl.SSLEOFError, http.client.HTTPException)
WEB_PAGE = re.compile(
    rb"(?i)(\xef\xbb\xbf)?\s*(<!--.*?-->\s*)*<(!doctype|html|head|script|meta)", re.S
)
# Takes the number of bytes that the file has so far.
Progress = Callable[[int], None]
# Takes the same, and the file's whole size where the server has given it.
Measure = Callable[[int, Optional[int]], None]
# Without it, threads that start together would each find the cache empty and make an SSL context.
CONTEXT_LOCK = threading.Lock()


class TransferError(Exception):
    """`login` says that a person must fetch the file in a browser. `code` is the HTTP status."""

    def __init__(self, message: str, login: bool = False, code: int | None = None) -> None:
        super().__init__(message)
        self.login, self.code = login, code


@lru_cache(maxsize=1)
def _context_for(_authorities: tuple[object, ...]) -> ssl.SSLContext:
    """Reading the certificate authorities takes longer than most requests, so it is done once."""
    context = ssl.create_default_context()
    context.set_alpn_protocols(["http/1.1"])
    return context


def _authorities() -> tuple[object, ...]:
    """Changes when SSL_CERT_FILE or SSL_CERT_DIR does, or what lies there."""
    paths = ssl.get_default_verify_paths()
    found = {path: os.stat(path) for path in (paths.cafile, paths.capath) if path}
    return tuple(
        (path, info.st_ino, info.st_size, info.st_mtime_ns) for path, info in found.items()
    )


def request(url: str, method: str = "GET", **headers: str) -> Any:
    """A name and password in the URL go to that server alone, and into no message."""
    parts = urlsplit(url)
    asked = urllib.request.Request(
        public(url), method=method, headers={"User-Agent": "gpulab", **headers}
    )
    if parts.username:
        pair = unquote(f"{parts.username}:{parts.password or ''}").encode()
        asked.add_unredirected_header("Authorization", f"Basic {base64.b64encode(pair).decode()}")
    with CONTEXT_LOCK:
        context = _context_for(_authorities())
    # A new opener costs little, and takes the proxy variables as they are now.
    opener = urllib.request.build_opener(urllib.request.HTTPSHandler(context=context))
    for attempt in range(1, TRIES):
        try:
            return opener.open(asked, timeout=TIMEOUT)
        except urllib.error.HTTPError as error:
            if error.code not in ASK_AGAIN:
                raise
            wait = error.headers.get("Retry-After", "")
            error.close()
            time.sleep(min(int(wait), TIMEOUT) if wait.isdecimal() else attempt)
    return opener.open(asked, timeout=TIMEOUT)


def public(url: str) -> str:
    return re.sub(r"(?<=://)[^/]*@", "", url, count=1)


def index_page(url: str) -> tuple[str, str]:
    """Its text, and its address after any redirects."""
    attempt = 0
    while True:
        try:
            with request(url, Accept="text/html") as answer:
                return answer.read().decode(errors="replace"), answer.url
        except (OSError, http.client.HTTPException) as error:
            if attempt == PAGE_TRIES - 1 or not _may_pass(error):
                raise TransferError(f"{public(url)}: {error}") from None
        time.sleep(attempt)
        attempt += 1


def _may_pass(error: Exception) -> bool:
    if isinstance(error, urllib.error.HTTPError):
        return error.code >= 500
    cause = error.reason if isinstance(error, urllib.error.URLError) else error
    return isinstance(cause, CONNECTION_FAULTS)


def size_of(url: str) -> int | None:
    try:
        with request(url, "HEAD") as answer:
            is_page = "html" in answer.headers.get("Content-Type", "")
            return None if is_page else int(answer.headers["Content-Length"])
    except (OSError, TypeError, ValueError, http.client.HTTPException):
        return None


def sha256_of(path: Path) -> str:
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while block := file.read(BLOCK):
            digest.update(block)
    return digest.hexdigest()


def check(path: Path, sha256: str) -> None:
    if (found := sha256_of(path)) == sha256:
        return
    with path.open("rb") as file:
        if WEB_PAGE.match(file.read(4096)):
            raise TransferError("it is a web page, such as a login page, and not the file", True)
    raise TransferError(f"its sha256 is {found}, not {sha256}")


def download(
    url: str,
    dest: Path,
    sha256: str,
    progress: Progress = lambda _: None,
    measure: Measure = lambda *_: None,
) -> None:
    partial = dest.with_name(f".{dest.name}.{sha256[:16]}.partial")
    partial.parent.mkdir(parents=True, exist_ok=True)
    for attempt in range(TRIES):
        last, resumed = attempt == TRIES - 1, partial.exists()
        try:
            _continue(url, partial, progress, measure)
        except urllib.error.HTTPError as error:
            if last or error.code < 500:
                message = f"{public(url)} answers {error.code} {error.reason}"
                raise TransferError(message, error.code in (401, 403), error.code) from None
        except (OSError, http.client.HTTPException) as error:
            if last or getattr(error, "errno", None) == errno.ENOSPC:
                raise TransferError(f"{public(url)}: {getattr(error, 'reason', error)}") from None
        else:
            try:
                check(partial, sha256)
            except TransferError:
                partial.unlink()
                if last or not resumed:  # what was there before may have been the fault
                    raise
                continue
            partial.replace(dest)
            return
        time.sleep(attempt)


def _continue(url: str, partial: Path, progress: Progress, measure: Measure) -> None:
    have = partial.stat().st_size if partial.exists() else 0
    try:
        answer = request(url, **({"Range": f"bytes={have}-"} if have else {}))
    except urllib.error.HTTPError as error:
        if error.code == 416:  # there is no more
            return
        raise
    with answer, partial.open("ab" if answer.getcode() == 206 else "wb") as file:
        length = int(answer.headers.get("Content-Length") or 0)
        end = file.tell() + length
        while block := answer.read(BLOCK):
            file.write(block)
            progress(file.tell())
            measure(file.tell(), end if length else None)
        if file.tell() < end:
            raise ConnectionError("the connection ended early")
