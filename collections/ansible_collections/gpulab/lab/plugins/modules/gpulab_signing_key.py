"""Gives DKMS a signing key, and stages its enrolment."""

from __future__ import annotations

from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ansible_collections.gpulab.lab.plugins.module_utils.linux import signing_key
from ansible_collections.gpulab.lab.plugins.module_utils.linux.run import finish

DOCUMENTATION = """
module: gpulab_signing_key
short_description: Write or make the key that signs NVIDIA's module, and stage it with mokutil
description: A key that DKMS has already is kept.
options:
  step: {description: The signing part of the plan's driver., type: dict, required: true}
  key: {description: The supplied private key as PEM., type: str, default: ""}
  certificate: {description: Its certificate as PEM., type: str, default: ""}
  password: {description: What is typed once at the PC., type: str, default: ""}
"""


def main() -> None:
    text = {"type": "str", "default": ""}
    secret = {**text, "no_log": True}
    step = {"type": "dict", "required": True}
    module = AnsibleModule({"step": step, "key": secret, "certificate": text, "password": secret})
    params = module.params

    def work() -> dict[str, Any]:
        signing_key.install_key(params["step"], params["key"], params["certificate"])
        if params["step"]["stage"]:
            signing_key.stage(params["step"], params["password"])
        return {"changed": True}

    finish(module, work)


if __name__ == "__main__":
    main()
