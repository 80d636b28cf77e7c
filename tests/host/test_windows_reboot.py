import pytest

from ansible_collections.gpulab.lab.plugins.plugin_utils.windows.reboot import Controller, obstacle

IDLE = {"rebooted": False, "people": [], "jobs": []}
IN_USE = IDLE | {"people": [r"LAB\zoe", r"lab\Zoe"], "jobs": ["python (process 7)"]}
ROUTES = "Iface Destination Gateway\neth0 00000000 01201CAC\neth0 00201CAC 00000000\n"


@pytest.mark.parametrize(
    ("policy", "activity", "done", "is_controller", "words"),
    [
        ("never", IDLE, 0, False, "never"),
        ("always", IDLE, 0, True, "Ansible itself"),
        ("always", IDLE, 2, False, "2 times"),
        ("always", IDLE | {"rebooted": True}, 0, False, "did not help"),
        ("when-idle", IN_USE, 0, False, r"lab\Zoe is logged on; python (process 7) uses"),
        ("when-idle", IDLE | {"jobs": ["vmmemWSL (process 9)"]}, 0, False, "vmmemWSL"),
    ],
)
def test_why_a_reboot_is_put_off(policy, activity, done, is_controller, words):
    assert words in obstacle(policy, activity, done, is_controller)


@pytest.mark.parametrize(("policy", "activity"), [("when-idle", IDLE), ("always", IN_USE)])
def test_a_second_reboot_is_allowed(policy, activity):
    assert obstacle(policy, activity, 1, False) is None


@pytest.mark.parametrize(
    ("kernel", "same_name", "address", "expected"),
    [
        ("6.6.87.2-microsoft-standard-WSL2", True, "pc1", True),
        ("6.6.87.2-microsoft-standard-WSL2", False, "172.28.32.1", True),
        ("6.6.87.2-microsoft-standard-WSL2", False, "127.0.0.1", True),
        ("6.6.87.2-microsoft-standard-WSL2", False, "172.28.32.2", False),
        ("6.1.0-28-amd64", True, "127.0.0.1", False),
    ],
)
def test_the_controller_is_recognised(tmp_path, kernel, same_name, address, expected):
    for path, text in {"sys/kernel/osrelease": kernel, "net/route": ROUTES}.items():
        (tmp_path / path).parent.mkdir(parents=True)
        (tmp_path / path).write_text(text)
    controller = Controller.read(tmp_path)
    name = controller.name.partition(".")[0].upper() if same_name else "ANOTHER-PC"
    assert controller.runs_on([name], address) is expected
