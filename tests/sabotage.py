"""Runs in an environment: python sabotage.py FRAMEWORK. Prints what each check says of a wrong result."""

import importlib
import json
import os
import sys

os.environ["KERAS_BACKEND"] = sys.argv[1]
sys.path.insert(
    0,
    os.path.join(
        os.path.dirname(__file__),
        "../collections/ansible_collections/gpulab/lab/plugins/module_utils",
    ),
)
benchmarks, workloads, module = (
    importlib.import_module("checker." + name)
    for name in ("benchmarks", "workloads", "on_" + sys.argv[1])
)
adapter = module.Adapter()


def skewed(right):
    return lambda *arguments: right(*arguments) * 1.05


def verdict(check, method, spoil):
    right = getattr(adapter, method)
    setattr(adapter, method, spoil(right))
    try:
        workloads.CHECKS[check](adapter, adapter.cpu())
    except (ArithmeticError, RuntimeError) as error:
        return str(error).partition(",")[0]
    finally:
        setattr(adapter, method, right)
    return "passed"


def absent_gpu(right):
    return lambda tensor, device: right(tensor, device._replace(handle="GPU:0"))


said = [
    verdict("elementwise", "tanh", skewed),
    verdict("matmul", "matmul", skewed),
    verdict("convolution", "convolve", skewed),
    verdict("training", "backward", skewed),
    verdict("training", "sgd", lambda right: lambda rate: right(rate * 1.05)),
    verdict("matmul", "lies_on", absent_gpu),
]
if adapter.has_xla:
    said.append(verdict("xla", "compile", lambda right: lambda function: skewed(right(function))))
print(json.dumps({"said": said, "weights": benchmarks.vgg16_model(adapter.keras()).count_params()}))
