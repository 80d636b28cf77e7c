from outside import assert_only_computing_fails, assert_opens_every_library

BUILD = "/opt/gpulab/envs/wheels"


def test_a_login_and_the_kernel_open_every_library(lab):
    assert_opens_every_library(lab.opened("pc1", "python"))
    assert_opens_every_library(lab.opened_in_kernel("pc1", "wheels"))


def test_xla_finds_ptxas_and_libdevice(lab):
    assert "Cuda compilation tools" in lab.login("pc1", "ptxas --version")
    assert lab.login("pc1", "ls ${XLA_FLAGS#*=} | grep nvvm") == "nvvm"


def test_the_host_is_not_ready(lab):
    assert lab.play("site.yml", "-i", "lab").returncode == 2
    assert_only_computing_fails(
        lab.report("pc1"), "wheels", ["cuda", "cudnn", "interpreter", "login"]
    )


def test_without_a_library_path_it_works_only_as_repaired(lab):
    lab.root("pc1", f"rm {BUILD}/lib/python3.*/site-packages/gpulab-cuda.pth")
    python = f"env -i {BUILD}/bin/python"
    assert_opens_every_library(lab.opened("pc1", python))
    lab.root(
        "pc1",
        f"find {BUILD}/lib/python3.*/site-packages/nvidia/cuda_runtime/lib -type l -delete",
    )
    assert lab.opened("pc1", python)["gpus"] == 0
