"""The kernel rung's own check, against a stand-in for the driver. tests/gpu runs the real one."""

import ctypes

import pytest

from ansible_collections.gpulab.lab.plugins.module_utils.checker.cuda_kernel import (
    Context,
    CudaError,
)


class Driver:
    """Does on the CPU what `launch` says."""

    def __init__(self, launch, failing=None):
        self.launch, self.failing, self.called = launch, failing, []

    def __getattr__(self, name):
        return lambda *_: self.called.append(name) or (218 if name == self.failing else 0)

    def cuMemcpyHtoD_v2(self, address, values, size):
        self.memory = list(values)

    def cuLaunchKernel(self, *_):
        self.memory = [self.launch(value, index) for index, value in enumerate(self.memory)]

    def cuMemcpyDtoH_v2(self, values, address, size):
        ctypes.memmove(values, type(values)(*self.memory), size.value)


def compute(driver):
    with Context(driver, 0) as context:
        context.compute()


def test_a_right_result_passes_and_the_context_is_given_back():
    driver = Driver(lambda value, index: value * value + index)
    compute(driver)
    assert driver.called[-1] == "cuCtxDestroy_v2"


@pytest.mark.parametrize(
    ("launch", "words"),
    [
        (lambda value, index: value, "16384 of 16384"),
        (lambda value, index: value * value + index + (index == 9000), "1 of 16384"),
    ],
)
def test_a_driver_that_only_says_yes_fails(launch, words):
    with pytest.raises(ArithmeticError, match=words):
        compute(Driver(launch))


def test_an_error_names_its_call():
    with pytest.raises(CudaError, match=r"cuModuleLoadData gave error \(218\)"):
        compute(Driver(None, failing="cuModuleLoadData"))
