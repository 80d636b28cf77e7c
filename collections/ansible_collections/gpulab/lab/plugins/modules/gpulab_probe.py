#!/usr/bin/python
"""Runs the Linux probe from the zip file that it is given. The action gpulab_plan calls it.

It does without AnsibleModule, which takes a host longer to load than the probe takes to run.
"""

from __future__ import annotations

import base64
import gc
import json
import os
import runpy

DOCUMENTATION = """
module: gpulab_probe
short_description: Probe a Linux host and plan the difference
description: Changes nothing.
options:
  program: {description: The probe as a zip file in Base64., type: str, required: true}
  request: {description: The arguments of gpulab_plan., type: dict, required: true}
"""
# Ansible puts the arguments here. JSON never has three double quotes in a row.
ARGUMENTS = r"""<<INCLUDE_ANSIBLE_MODULE_JSON_ARGS>>"""

if __name__ == "__main__":
    # It is too short-lived to gain from collecting garbage, or from tidying up at its end.
    gc.disable()
    asked = json.loads(ARGUMENTS)
    # In memory, since the probe must also answer on a full disk.
    program = os.memfd_create("gpulab-probe")
    os.write(program, base64.b64decode(asked["program"]))
    probe = runpy.run_path(f"/proc/self/fd/{program}")["probe"]
    print(json.dumps(probe(**asked["request"])), flush=True)
    os._exit(0)
