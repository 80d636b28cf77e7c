"""JAX."""

import inspect
import pkgutil
from typing import Any, ContextManager, List

import jax
import jaxlib
import numpy as np

from .adapter import Device, Framework, Function


class Adapter(Framework):
    version = str(jax.__version__)
    has_xla = True

    def __init__(self) -> None:
        plugins = (module.name.startswith("jax_cuda") for module in pkgutil.iter_modules())
        built_in = (module.name == "cuda" for module in pkgutil.iter_modules(jaxlib.__path__))
        self.gpu_build = any(plugins) or any(built_in)
        options = {"compiler_options": {"xla_gpu_enable_triton_gemm": False}}
        has_options = "compiler_options" in inspect.signature(jax.jit).parameters
        self._by_cublas = jax.jit(self.matmul, **(options if has_options else {}))

    def gpus(self) -> List[Device]:
        found = jax.devices("gpu") if self.gpu_build else []
        return [Device(gpu, gpu.device_kind, not index) for index, gpu in enumerate(found)]

    def cpu(self) -> Device:
        return Device(jax.devices("cpu")[0], "CPU")

    def put(self, array: Any, device: Device) -> Any:
        return jax.device_put(array, device.handle)

    def get(self, tensor: Any) -> Any:
        return np.asarray(tensor)

    def lies_on(self, tensor: Any, device: Device) -> bool:
        return set(tensor.devices()) == {device.handle}

    def wait(self, matrix: Any) -> None:
        matrix.block_until_ready()

    def tanh(self, tensor: Any) -> Any:
        return jax.numpy.tanh(tensor)

    def matmul(self, left: Any, right: Any) -> Any:
        return jax.numpy.matmul(left, right)

    def library_matmul(self, left: Any, right: Any) -> Any:
        return self._by_cublas(left, right)

    def scope(self, device: Device, strict: bool) -> ContextManager[Any]:
        scope: ContextManager[Any] = jax.default_device(device.handle)
        return scope

    def convolve(self, images: Any, filters: Any) -> Any:
        layout = ("NHWC", "HWIO", "NHWC")
        return jax.lax.conv_general_dilated(
            images, filters, (1, 1), "VALID", dimension_numbers=layout
        )

    def backward(self, function: Function, weights: Any, upstream: Any) -> Any:
        return jax.vjp(function, weights)[1](upstream)[0]

    def compile(self, function: Function) -> Function:
        compiled: Function = jax.jit(function)
        return compiled

    def tf32(self, allowed: bool) -> ContextManager[Any]:
        scope: ContextManager[Any] = jax.default_matmul_precision(
            "tensorfloat32" if allowed else "highest"
        )
        return scope
