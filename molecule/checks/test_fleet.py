"""The tests run in order. pc2 is as bare as a wiped PC."""

import shlex
import shutil
from collections import Counter

import pytest
import yaml
from outside import assert_opens_every_library, changed

from rig import processes, upstream
from rig.scenario import GUEST_CERTIFICATES

VERSIONS = (
    "/usr/local/bin/gpulab-research pip freeze --all | sed 's/ @ .*//'; "
    "cd /opt/gpulab && ls cuda cudnn tensorrt python builds; dpkg-query -W"
)
ASK = """
import http.client, sys
connection = http.client.HTTPConnection(sys.argv[1], int(sys.argv[2]))
connection.request(*sys.argv[3:])
print(connection.getresponse().status)
"""


def mirror_port(lab):
    inventory = yaml.safe_load((lab.project / "lab/hosts.yml").read_text())
    return inventory["debian"]["hosts"]["server"]["gpulab_mirror_port"]


@pytest.fixture(scope="module")
def ask(lab):
    port = mirror_port(lab)

    def status(path, method="GET", host="pc1", address="10.0.2.2"):
        words = ["python3", "-c", ASK, address, str(port), method, path]
        return int(lab.ssh(host, "student", shlex.join(words)))

    return status


def test_each_vendors_file_left_upstream_once(lab):
    paths = [path for path, _ in upstream.served(lab.scenario.work / "server.pid")]
    # CUDA, cuDNN and the two drivers. TensorRT comes from the controller.
    assert list(Counter(paths).values()) == [1, 1, 1, 1]


def test_it_is_read_only_and_for_the_lab_alone(ask):
    assert ask("/simple/tensorflow/") == 200
    assert ask("/simple/tensorflow/", "PUT") == 405
    assert [ask(path) for path in ("/.gpulab-store.json", "/tools/", "/")] == [404] * 3
    assert ask("/simple/tensorflow/", host="server", address="10.0.2.100") == 403


def test_a_damaged_file_on_the_mirror_is_fetched_again(lab):
    wheel = "/srv/gpulab/wheels/six-*.whl"
    before = lab.root("server", f"sha256sum {wheel}; echo >>$(echo {wheel})")
    assert lab.play("playbooks/mirror.yml", "-i", "lab").returncode == 0
    assert lab.root("server", f"sha256sum {wheel}") == before


def test_the_controller_can_be_the_mirror(lab, ask):
    """Ansible runs on the mirror's own host here. The next test must put the lab's site back, offline."""
    folder = lab.scenario.guest("server").root / "root/lab"
    shutil.copytree(lab.project, folder, symlinks=True)
    groups = {
        "mirror": {"hosts": {"localhost": {"ansible_connection": "local"}}},
        "debian": {
            "hosts": {"pc1": {"ansible_host": "10.0.2.2"}, "pc9": {"ansible_host": "10.0.2.9"}}
        },
    }
    (folder / "desk.yml").write_text(yaml.safe_dump(groups))
    lab.root(
        "server",
        "rm /etc/nginx/conf.d/gpulab.conf && systemctl stop nginx && python3 -m venv /root/venv"
        f" && /root/venv/bin/pip install --quiet --cert {GUEST_CERTIFICATES} ansible-core",
    )
    play = (
        "cd /root/lab && LC_ALL=C.UTF-8 /root/venv/bin/ansible-playbook playbooks/mirror.yml"
        f" -i desk.yml -e gpulab_mirror_port={mirror_port(lab)}"
    )
    assert "Set gpulab_mirror_address for localhost" in lab.root("server", play, check=False)
    lab.root("server", f"{play} -e gpulab_mirror_address=10.0.2.2")
    assert ask("/simple/tensorflow/") == 200


def test_a_wiped_host_is_rebuilt_with_upstream_off_to_identical_versions(lab):
    processes.stop(lab.scenario.work / "server.pid")
    for name in ("server", "pc2"):
        lab.scenario.guest(name).cut_uplink()
    next((lab.project / "downloads").iterdir()).unlink()
    run = lab.play("playbooks/mirror.yml", "playbooks/provision.yml", *lab.with_spare_hosts())
    assert (run.returncode, changed(run, "pc1")) == (0, 0), run.stdout
    assert lab.root("pc2", VERSIONS) == lab.root("pc1", VERSIONS)
    assert_opens_every_library(lab.opened("pc2", "python"), ("nvinfer",))
