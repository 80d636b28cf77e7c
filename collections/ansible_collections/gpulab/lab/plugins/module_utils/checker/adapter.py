"""What the workloads need of a framework. They are written once, against this."""

import importlib.util
from abc import ABC, abstractmethod
from contextlib import ExitStack
from typing import Any, Callable, ContextManager, List, NamedTuple

from . import numbers

Function = Callable[..., Any]


class Device(NamedTuple):
    handle: Any
    name: str
    # Keras works on the first device only.
    first: bool = True


class Framework(ABC):
    """Images are NHWC and filters HWIO. No operation may move to another device by itself."""

    version: str
    gpu_build: bool
    has_xla = False

    @abstractmethod
    def gpus(self) -> List[Device]:
        """Being listed is no proof that a GPU works."""

    @abstractmethod
    def cpu(self) -> Device: ...

    @abstractmethod
    def put(self, array: Any, device: Device) -> Any: ...

    @abstractmethod
    def get(self, tensor: Any) -> Any:
        """As a NumPy array."""

    @abstractmethod
    def lies_on(self, tensor: Any, device: Device) -> bool: ...

    @abstractmethod
    def wait(self, matrix: Any) -> None: ...

    @abstractmethod
    def tanh(self, tensor: Any) -> Any: ...

    @abstractmethod
    def matmul(self, left: Any, right: Any) -> Any: ...

    @abstractmethod
    def convolve(self, images: Any, filters: Any) -> Any: ...

    @abstractmethod
    def backward(self, function: Function, weights: Any, upstream: Any) -> Any:
        """The gradient for `weights`, given that for the function's result."""

    @abstractmethod
    def tf32(self, allowed: bool) -> ContextManager[Any]: ...

    def compile(self, function: Function) -> Function:
        """With XLA, where `has_xla`."""
        return function

    def library_matmul(self, left: Any, right: Any) -> Any:
        """The same product by cuBLAS, with no kernel of the framework's own to tune first."""
        return self.matmul(left, right)

    def classifier(self, model: Any, images: Any, batch: int, device: Device) -> Function:
        """A function that takes the images from the host's memory to a Keras model's scores."""
        return lambda: model.predict(images, batch_size=batch, verbose=0)

    def scope(self, device: Device, strict: bool) -> ContextManager[Any]:
        """Keras' own bookkeeping runs on the CPU, so it is not `strict`."""
        return ExitStack()

    def release(self) -> None:  # noqa: B027
        """Give cached memory back."""

    @property
    def has_keras(self) -> bool:
        """Keras 2 works with TensorFlow only."""
        if not importlib.util.find_spec("keras") or not importlib.util.find_spec(
            "importlib.metadata"
        ):
            return False
        return numbers(importlib.import_module("importlib.metadata").version("keras")) >= (3,)

    def keras(self) -> Any:
        return importlib.import_module("keras")

    def sgd(self, rate: float) -> Any:
        return self.keras().optimizers.SGD(rate)
