from outside import assert_only_computing_fails, assert_opens_every_library


def test_tensorflow_2_1_opens_every_library_on_python_3_7(lab):
    assert lab.login("pc1", "python --version").startswith("Python 3.7.")
    for opened in (lab.opened("pc1", "python"), lab.opened_in_kernel("pc1", "legacy")):
        assert opened["version"] == "2.1.4"
        assert_opens_every_library(opened)


def test_the_deb_is_not_given_to_dpkg(lab):
    assert "libcudnn" not in lab.root("pc1", "dpkg -l")


def test_verify_runs_on_python_3_7_and_3_6(lab):
    assert lab.login("pc1", "gpulab-oldest python --version").startswith("Python 3.6.")
    assert lab.play("site.yml", "-i", "lab").returncode == 2
    report = lab.report("pc1")
    assert_only_computing_fails(report, "legacy", ["cuda", "cudnn", "interpreter", "login"])
    assert report["environments"]["oldest"]["status"] == "cpu-only"
