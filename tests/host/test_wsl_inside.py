import configparser

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ansible_collections.gpulab.lab.plugins.module_utils.linux import HostError, wsl
from ansible_collections.gpulab.lab.plugins.plugin_utils.wsl import network

CERTIFICATE = "-----BEGIN CERTIFICATE-----\nQUJD\n-----END CERTIFICATE-----\n"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", "[user]\ndefault=me\n"),
        ("[boot]\nsystemd=true", "[boot]\nsystemd=true\n\n[user]\ndefault=me\n"),
        ("[User]\n Default = old # why\n", "[User]\n Default = me # why\n"),
        ("[user]\n[other]\ndefault=x\n", "[user]\ndefault=me\n[other]\ndefault=x\n"),
        ('[user]\r\ndefault="me"\r\n', '[user]\r\ndefault="me"\r\n'),
    ],
)
def test_wsl_conf_is_edited_in_place(before, after):
    assert wsl.with_setting(before, "user", "default", "me") == after


@given(st.lists(st.sampled_from(["[user]", "[boot]", "default=a", "x=1", "# c", ""])))
def test_an_edit_is_final_and_keeps_the_other_lines(lines):
    text = wsl.with_setting("\n".join(["[gpu]", *lines]), "user", "default", "me")
    assert wsl.with_setting(text, "user", "default", "me") == text
    conf = configparser.ConfigParser(strict=False)
    conf.read_string(text)
    assert conf["user"]["default"] == "me"
    assert [text.count(line) for line in ("x=1", "# c")] == [lines.count("x=1"), lines.count("# c")]


def test_a_ca_that_was_written_and_never_trusted_is_finished(tmp_path):
    setup = {"user": "no-such-user", "exports": {}, "authority": CERTIFICATE}
    for name, step in wsl.steps(setup, tmp_path).items():
        if name.startswith("write"):
            step()
    assert list(wsl.steps(setup, tmp_path)) == ["create the user no-such-user", "trust the CA"]


@pytest.mark.parametrize(("authority", "renewals"), [(CERTIFICATE, 1), ("", 0)])
def test_removal_takes_the_proxy_and_withdraws_the_ca(tmp_path, monkeypatch, authority, renewals):
    setup = {"user": "no-such-user", "exports": {"no_proxy": "x"}, "authority": authority}
    for name, step in wsl.steps(setup, tmp_path).items():
        if name.startswith("write"):
            step()
    commands = []
    monkeypatch.setattr(wsl, "run", lambda command, _failure: commands.append(command[0]))
    assert len(wsl.network_files(tmp_path)) == 1 + renewals
    wsl.remove_network(tmp_path)
    assert [path.name for path in tmp_path.rglob("*") if path.is_file()] == ["wsl.conf"]
    assert commands == ["update-ca-certificates"] * renewals


def test_a_system_account_is_not_made_the_user(tmp_path):
    with pytest.raises(HostError, match="system account"):
        wsl.steps({"user": "daemon", "exports": {}, "authority": ""}, tmp_path)


@pytest.mark.parametrize(
    ("proxy", "public"),
    [
        ("http://me:p@ss/w@127.0.0.1:3128", "http://127.0.0.1:3128"),
        ("me:secret@127.0.0.1:3128", "127.0.0.1:3128"),
        ("http://127.0.0.1:3128", "http://127.0.0.1:3128"),
    ],
)
def test_the_proxys_password_serves_installs_only(proxy, public):
    variables = {"HTTPS_PROXY": proxy, "PIP_INDEX_URL": "http://token@127.0.0.1", "TMP": r"D:\tmp"}
    assert network.for_installs(variables) == {
        "https_proxy": proxy,
        "PIP_INDEX_URL": "http://token@127.0.0.1",
    }
    assert network.for_students(variables) == {"https_proxy": public}


def test_only_certificates_leave_the_cas_file():
    variables = {"SSL_CERT_FILE": r"C:\ca.pem"}
    text = "-----BEGIN PRIVATE KEY-----\nx\n-----END PRIVATE KEY-----\n" + CERTIFICATE * 2
    assert network.authority(variables, [text.replace("\n", "\r\n")]) == CERTIFICATE
    assert network.for_installs(variables)["PIP_CERT"] == "/etc/ssl/certs/ca-certificates.crt"
