"""PyTorch."""

from contextlib import ExitStack, contextmanager
from functools import reduce
from typing import Any, ContextManager, Iterator, List

import torch

from .adapter import Device, Framework, Function


class Adapter(Framework):
    version = str(torch.__version__)
    gpu_build = bool(torch.version.cuda)

    def gpus(self) -> List[Device]:
        return [
            Device(torch.device("cuda", index), torch.cuda.get_device_name(index), not index)
            for index in range(torch.cuda.device_count())
        ]

    def cpu(self) -> Device:
        return Device(torch.device("cpu"), "CPU")

    def put(self, array: Any, device: Device) -> Any:
        return torch.from_numpy(array).to(device.handle)

    def get(self, tensor: Any) -> Any:
        return tensor.detach().cpu().numpy()

    def lies_on(self, tensor: Any, device: Device) -> bool:
        return bool(tensor.device == device.handle)

    def wait(self, matrix: Any) -> None:
        if matrix.is_cuda:
            torch.cuda.synchronize(matrix.device)

    def tanh(self, tensor: Any) -> Any:
        return torch.tanh(tensor)

    def matmul(self, left: Any, right: Any) -> Any:
        return left @ right

    def convolve(self, images: Any, filters: Any) -> Any:
        result = torch.nn.functional.conv2d(images.permute(0, 3, 1, 2), filters.permute(3, 2, 0, 1))
        return result.permute(0, 2, 3, 1)

    def backward(self, function: Function, weights: Any, upstream: Any) -> Any:
        return torch.autograd.grad(function(weights.requires_grad_()), weights, upstream)[0]

    def classifier(self, model: Any, images: Any, batch: int, device: Device) -> Function:
        # As a DataLoader with pin_memory feeds it. Keras' loop, and its checks around each
        # layer, would keep a fast card waiting.
        held = torch.from_numpy(images)
        parts = (held if device == self.cpu() else held.pin_memory()).split(batch)

        def through_layers(part: Any) -> Any:
            first = part.to(device.handle, non_blocking=True)
            return reduce(lambda values, layer: layer.call(values), model.layers[1:], first)

        def scores() -> Any:
            with torch.no_grad():
                found = list(map(through_layers, parts))
            return self.get(torch.cat(found))

        return scores

    def scope(self, device: Device, strict: bool) -> ContextManager[Any]:
        # Left to itself, Keras works on the first GPU.
        return ExitStack() if strict or device != self.cpu() else self.keras().device("cpu")

    @contextmanager
    def tf32(self, allowed: bool) -> Iterator[None]:
        before = torch.backends.cuda.matmul.allow_tf32
        torch.backends.cuda.matmul.allow_tf32 = allowed
        yield
        torch.backends.cuda.matmul.allow_tf32 = before

    def release(self) -> None:
        torch.cuda.empty_cache()
