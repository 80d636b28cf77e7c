"""A real kernel through the driver's own API, with no framework and no CUDA toolkit."""

import ctypes
import statistics
import time
from ctypes import byref, c_char_p, c_size_t, c_uint64, c_void_p
from typing import Any, Callable, Dict

OUT_OF_MEMORY, DEVICE_UNAVAILABLE = 2, 46
BLOCKS, THREADS = 64, 256
LARGEST_COPY = 1 << 30
LARGEST_PINNED_COPY = 1 << 27

# values[i] = values[i] * values[i] + i. Every driver since CUDA 9.0 compiles it for its own card.
PTX = b"""
.version 6.0
.target sm_30
.address_size 64

.visible .entry square(.param .u64 values)
{
    .reg .u32 %block, %size, %thread, %index, %value;
    .reg .u64 %base, %offset, %address;
    mov.u32 %block, %ctaid.x;
    mov.u32 %size, %ntid.x;
    mov.u32 %thread, %tid.x;
    mad.lo.u32 %index, %block, %size, %thread;
    ld.param.u64 %base, [values];
    cvta.to.global.u64 %base, %base;
    mul.wide.u32 %offset, %index, 4;
    add.u64 %address, %base, %offset;
    ld.global.u32 %value, [%address];
    mad.lo.u32 %value, %value, %value, %index;
    st.global.u32 [%address], %value;
    ret;
}
"""


class CudaError(Exception):
    def __init__(self, message: str, code: int) -> None:
        super().__init__(message)
        self.code = code


class Context:
    """One GPU. Leaving it frees all that was allocated."""

    def __init__(self, cuda: Any, ordinal: int) -> None:
        self._cuda, self._handle, device = cuda, c_void_p(), ctypes.c_int()
        self._call("cuInit", 0)
        self._call("cuDeviceGet", byref(device), ordinal)
        self._call("cuCtxCreate_v2", byref(self._handle), 0, device)

    def __enter__(self) -> "Context":
        return self

    def __exit__(self, *_: object) -> None:
        self._cuda.cuCtxDestroy_v2(self._handle)

    def _call(self, function: str, *arguments: object) -> None:
        code = getattr(self._cuda, function)(*arguments)
        if code:
            name = c_char_p()
            self._cuda.cuGetErrorName(code, byref(name))
            raise CudaError(f"{function} gave {(name.value or b'error').decode()} ({code})", code)

    def _allocate(self, size: int) -> c_uint64:
        address = c_uint64()
        self._call("cuMemAlloc_v2", byref(address), c_size_t(size))
        return address

    def memory(self) -> Dict[str, int]:
        free, total = c_size_t(), c_size_t()
        self._call("cuMemGetInfo_v2", byref(free), byref(total))
        return {"free": free.value, "total": total.value}

    def compute(self) -> None:
        inputs = [index % 1000 + 7 for index in range(BLOCKS * THREADS)]
        values = (ctypes.c_uint32 * len(inputs))(*inputs)
        size = c_size_t(ctypes.sizeof(values))
        module, function, address = c_void_p(), c_void_p(), self._allocate(size.value)
        self._call("cuModuleLoadData", byref(module), PTX)
        self._call("cuModuleGetFunction", byref(function), module, b"square")
        self._call("cuMemcpyHtoD_v2", address, values, size)
        parameters = (c_void_p * 1)(ctypes.addressof(address))
        shape = (BLOCKS, 1, 1, THREADS, 1, 1)
        self._call("cuLaunchKernel", function, *shape, 0, None, parameters, None)
        self._call("cuCtxSynchronize")
        self._call("cuMemcpyDtoH_v2", values, address, size)
        wrong = sum(1 for index, value in enumerate(inputs) if values[index] != value**2 + index)
        if wrong:
            raise ArithmeticError(f"{wrong} of {len(inputs)} results are wrong")

    def bandwidth(self) -> Dict[str, float]:
        """In GB/s. Within the card, bytes read and bytes written both count."""
        size = min(LARGEST_COPY, self.memory()["free"] // 8)
        source, target = self._allocate(size), self._allocate(size)
        pinned, small = c_void_p(), min(size, LARGEST_PINNED_COPY)
        self._call("cuMemAllocHost_v2", byref(pinned), c_size_t(small))
        within = self._median(lambda: self._call("cuMemcpyDtoD_v2", target, source, c_size_t(size)))
        upload = self._median(
            lambda: self._call("cuMemcpyHtoD_v2", target, pinned, c_size_t(small))
        )
        return {
            "device_gbps": round(2 * size / within / 1e9, 1),
            "host_to_device_gbps": round(small / upload / 1e9, 1),
        }

    def _median(self, copy: Callable[[], None]) -> float:
        times = []
        for _round in range(9):
            start = time.perf_counter()
            copy()
            self._call("cuCtxSynchronize")
            times.append(time.perf_counter() - start)
        return statistics.median(times[2:])
