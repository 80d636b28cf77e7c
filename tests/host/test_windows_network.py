import json

import pytest
from windows_hosts import ROOT, build_of, plan, provisioned, written

from ansible_collections.gpulab.lab.plugins.plugin_utils.windows import network

CERTIFICATE = "-----BEGIN CERTIFICATE-----\nQUJD\nREVG\n-----END CERTIFICATE-----\n"
PROXY = "http://127.0.0.1:9"
LAB = {"proxy": PROXY, "no_proxy": [".school.test", "10.1.0.0/16"], "authority": CERTIFICATE}


@pytest.mark.parametrize(
    ("host", "direct"),
    [
        ("files.School.test", True),
        ("school.test", True),
        ("10.1.2.3", True),
        ("localhost", True),
        ("highschool.test", False),
        ("10.2.2.3", False),
    ],
)
def test_a_download_passes_the_proxy_by_as_no_proxy_says(host, direct):
    found = network.route(LAB, f"https://{host}:8770/cuda.exe")
    assert found == {"proxy": "" if direct else PROXY, "authorities": ["QUJDREVG"]}


def test_without_a_proxy_windows_own_setting_holds():
    assert network.route({}, "https://localhost/cuda.exe")["proxy"] is None


def test_students_get_the_proxy_and_the_ca_and_no_plan_holds_the_account():
    steps = plan(network=LAB | {"user": "the-user", "password": "the-password"})
    assert "the-user" not in json.dumps(steps)
    assert "the-password" not in json.dumps(steps)
    files = steps["builds"][1]["files"]
    assert files["authorities.pem"].endswith(CERTIFICATE)
    assert files["authorities.pem"].count("BEGIN") > 50
    variables = json.loads(files["variables.json"])["variables"]
    assert (variables["https_proxy"], variables["PIP_CERT"]) == (
        PROXY,
        rf"{ROOT}\network\authorities.pem",
    )
    assert any(path.endswith("gpulab-network.pth") for path in written(steps))


def test_a_new_proxy_rebuilds_no_environment_and_one_that_is_gone_is_taken_away():
    assert build_of(plan(network=LAB, **provisioned())) is None
    switch = plan(**provisioned(network=LAB))["switch"]
    assert [tree["path"] for tree in switch["trees"]] == [rf"{ROOT}\network"]
    assert [path.rpartition("\\")[2] for path in switch["delete"]] == ["gpulab-network.pth"]


def test_somebodys_folder_named_network_stays():
    assert plan(root_entries=["network"], **provisioned())["changes"] == []
