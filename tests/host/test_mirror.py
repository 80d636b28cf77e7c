from pathlib import Path

import pytest
from hosts import RULES, environment

from ansible_collections.gpulab.lab.plugins.module_utils.linux import HostError, mirror, nginx

URL = "http://127.0.0.1:8770"


def test_every_vendors_file_comes_from_the_mirror():
    envs = [environment(tensorflow="2.1"), environment(target="wsl2")]
    old, wsl = mirror.redirected(envs, URL)
    files = [*old["downloads"], wsl["wsl"]["msi"], wsl["wsl"]["image"]]
    files += mirror.redirected(RULES, URL)["runfiles"]
    assert all(file["url"].startswith(f"{URL}/files/{file['sha256']}/") for file in files)
    assert [file for file in files if "local" in file] == []
    assert mirror.redirected(envs, "") is envs


@pytest.mark.parametrize(
    ("folder", "in_wsl", "url"),
    [
        ("/media/my disk", False, "file:///media/my%20disk"),
        (r"E:\lab files", False, "file:///E:/lab%20files"),
        (r"E:\lab files", True, "file:///mnt/e/lab%20files"),
    ],
)
def test_a_folder_serves_as_well(folder, in_wsl, url):
    assert mirror.variables({}, folder, in_wsl, False)["UV_DEFAULT_INDEX"] == f"{url}/simple"


def test_windows_and_wsl_each_get_a_folder_as_they_see_it():
    env = mirror.redirected(environment(target="wsl2", tensorflow="2.15", tensorrt=True), "E:/m")
    assert env["wsl"]["image"]["url"].startswith("file:///E:/m/")
    assert env["downloads"][0]["url"].startswith("file:///mnt/e/m/")


def test_a_proxy_is_kept_and_the_mirror_bypasses_it():
    found = mirror.variables({"HTTP_PROXY": "http://127.0.0.2", "NO_PROXY": "a"}, URL, False, True)
    assert (found["NO_PROXY"], "http_proxy" in found) == ("a,127.0.0.1", False)
    assert mirror.variables({}, URL, False, True)["http_proxy"] == URL


def test_no_setting_can_add_to_the_site():
    assert nginx.allowed(["127.0.0.5"], ["127.1.2.3/24"])[0] == [
        "127.0.0.1",
        "127.0.0.5",
        "127.1.2.0/24",
        "::1",
    ]
    with pytest.raises(HostError, match="mirror_allow"):
        nginx.allowed([], ["all; #"])
    with pytest.raises(HostError, match="mirror_folder"):
        nginx.site(Path("/srv; autoindex on"), 80, [])
