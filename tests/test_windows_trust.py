"""How a download on Windows trusts the lab's CA. .NET has no TLS under Wine, so this runs on Linux."""

import shutil
import ssl
import subprocess
import threading
from contextlib import ExitStack
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from support import PLUGINS

pytest_plugins = ["pwsh"]

REQUEST = """
using namespace System.Security.Cryptography.X509Certificates
$source, $authority, $urls = $args
Add-Type -Path $source
$lab = [X509Certificate2Collection]::new([X509Certificate2]::new($authority))
foreach ($url in $urls) {
    $request = [Net.WebRequest]::Create($url)
    $request.ServerCertificateValidationCallback = [Ansible.GpulabTrust.Trust]::Also($lab)
    try { [int]$request.GetResponse().StatusCode }
    catch { if ("$($_.Exception)" -match 'rejected') { 'refused' } else { throw } }
}
"""


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl")
def test_the_labs_ca_is_trusted_but_no_namesake_and_no_other_address(pwsh, tmp_path):
    def certify(name, subject, *more):
        files = ["-keyout", f"{name}.key", "-out", f"{name}.pem", "-subj", f"/CN={subject}"]
        make = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", *files, *more]
        subprocess.run(make, cwd=tmp_path, check=True, capture_output=True)

    def serve(authority, address):
        name, signer = f"{authority}-{address}", ["-CA", f"{authority}.pem"]
        signer += ["-CAkey", f"{authority}.key", "-addext", f"subjectAltName=IP:{address}"]
        certify(name, address, *signer)
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(tmp_path / f"{name}.pem", tmp_path / f"{name}.key")
        handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
        server = servers.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), handler))
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever).start()
        servers.callback(server.shutdown)
        return f"https://127.0.0.1:{server.server_port}/"

    certify("lab", "School")
    certify("namesake", "School")
    (script := tmp_path / "request.ps1").write_text(REQUEST)
    source = PLUGINS / "module_utils/GpulabTrust.cs"
    with ExitStack() as servers:
        urls = [
            serve("lab", "127.0.0.1"),
            serve("namesake", "127.0.0.1"),
            serve("lab", "127.0.0.9"),
        ]
        answers = pwsh("-File", script, source, tmp_path / "lab.pem", *urls)
    assert answers.split() == ["200", "refused", "refused"]
