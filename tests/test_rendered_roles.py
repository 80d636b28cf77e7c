import pytest
import yaml

from support import REPOSITORY, SHA, tool, write_lab


def task_names(path):
    def names(tasks):
        for task in tasks:
            yield task["name"]
            yield from names(task.get("block", []))

    return list(names(yaml.safe_load(path.read_text())))


@pytest.mark.parametrize(
    ("file", "products"),
    [
        (
            "windows_native_tf210/tasks/install.yml",
            [
                "Visual Studio 2019 BuildTools",
                "CUDA 11.2.2",
                "cuDNN 8.1.0.77",
                "TensorFlow 2.10.1 for intro",
            ],
        ),
        (
            "debian/tasks/install.yml",
            ["CUDA 12.2.2", "cuDNN 8.9.7.29", "TensorRT 8.6.1.6", "TensorFlow 2.15.1 for research"],
        ),
        ("wsl2/tasks/install.yml", ["NVIDIA's driver 528.33 or later", "WSL 2.7.11"]),
        (
            "wsl2/tasks/linux_install.yml",
            ["TensorFlow 2.19.1 with NVIDIA's CUDA wheels for deep-learning"],
        ),
    ],
)
def test_each_step_is_a_task_with_its_product_and_version(file, products):
    names = [name.removeprefix("Install ") for name in task_names(REPOSITORY / "roles" / file)]
    assert [name for name in names if name in products] == products


@pytest.mark.parametrize(
    ("settings", "role", "not_needed"),
    [
        ({"target": "wsl2", "cuda": "none"}, "wsl2", ["NVIDIA", "CUDA", "TensorRT"]),
        ({"tensorflow": "2.19", "cuda": "pip"}, "debian", ["cuda_runfile", "cuDNN", "TensorRT"]),
        (
            {"target": "windows-native-tf210", "cuda": "none", "visual_studio": "none"},
            "windows_native_tf210",
            ["NVIDIA", "CUDA", "cuDNN", "Visual Studio"],
        ),
    ],
)
def test_nothing_is_rendered_that_the_lab_does_not_need(
    gpulab, lab, registry, settings, role, not_needed
):
    write_lab(lab, course=settings)
    gpulab.ok("generate", lab)
    assert {path.name for path in (lab / "roles").iterdir()} == {role, "verify"}
    text = "".join(path.read_text() for path in lab.glob("roles/*/[tv]*/*.yml"))
    assert [word for word in not_needed if word in text] == []


def test_the_url_stands_only_in_the_roles_vars_and_is_the_one_that_is_used(gpulab, lab, registry):
    url = "http://127.0.0.1:9/cuda.run"
    here = {"hosts": "localhost", "scope": "user", "prefix": "env", "tensorrt": False}
    files = {name: {"url": url.replace("cuda", name), "sha256": SHA} for name in ("cuda", "cudnn")}
    write_lab(lab, course=here | {"artifacts": files})
    gpulab.ok("generate", lab)
    assert url not in (lab / "playbooks/vars/lab.yml").read_text()
    variables = lab / "roles/debian/vars/main.yml"
    variables.write_text(variables.read_text().replace(url, f"{url}.moved"))
    run = tool("ansible-playbook", "-i", "lab", "site.yml", "--check", "-v", cwd=lab)
    assert f"url: {url}.moved" in run.stdout
    assert "--installpath={dest}" in run.stdout
