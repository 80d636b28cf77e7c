"""Reports on the kernel that the next boot will run."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ansible_collections.gpulab.lab.plugins.module_utils.checker.kernel import read_kernel
from ansible_collections.gpulab.lab.plugins.module_utils.linux.module_info import read_module
from ansible_collections.gpulab.lab.plugins.module_utils.linux.run import finish

DOCUMENTATION = """
module: gpulab_kernel
short_description: Name the next boot's kernel, and say whether it has headers and NVIDIA's module
description: Changes nothing.
options:
  certificate: {description: A DER file. `is_signed` then says whether its key signed the module., type: path}
"""


def main() -> None:
    module = AnsibleModule({"certificate": {"type": "path"}}, supports_check_mode=True)

    def work() -> dict[str, Any]:
        kernel, certificate = read_kernel(), module.params["certificate"]
        result = {"changed": False, "kernel": kernel._asdict()}
        if certificate and kernel.module:
            signed = read_module(kernel.module).is_signed_with(Path(certificate).read_bytes())
            result["is_signed"] = signed
        return result

    finish(module, work)


if __name__ == "__main__":
    main()
