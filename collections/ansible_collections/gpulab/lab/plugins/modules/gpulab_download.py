"""Brings vendors' files to a Linux host."""

from __future__ import annotations

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from ansible.module_utils.basic import AnsibleModule

from ansible_collections.gpulab.lab.plugins.module_utils.linux import (
    HostError,
    network,
    network_files,
    transfer,
    trees,
)
from ansible_collections.gpulab.lab.plugins.module_utils.linux.owned import SCRATCH, Owned
from ansible_collections.gpulab.lab.plugins.module_utils.linux.run import finish

DOCUMENTATION = """
module: gpulab_download
short_description: Download files side by side, and check them against their sha256
description: Unlike get_url, it resumes what broke off, and takes a proxy's password as an argument.
options:
  files: {description: The plan's downloads. One without a url is only checked., type: list, elements: dict, required: true}
  network: {description: The lab's proxy with its account and the CA., type: dict}
"""


def bring(file: dict[str, Any]) -> bool:
    dest = Path(file["dest"])
    if "path" in file and not trees.fault(Path(file["path"])):
        return False  # Another run has installed it meanwhile.
    try:
        if "url" not in file:
            transfer.check(dest, file["sha256"])
        elif not dest.exists() or transfer.sha256_of(dest) != file["sha256"]:
            transfer.download(file["url"], dest, file["sha256"])
            return True
    except transfer.TransferError as error:
        found = f"has the sha256 {transfer.sha256_of(dest)}" if "url" not in file else "failed"
        raise HostError(
            f"{file.get('local') or 'The download of ' + file['file']} {found}: {error}. "
            "Nothing was installed from it. Check its source, and run again."
        ) from None
    return False


def main() -> None:
    files = {"type": "list", "elements": "dict", "required": True}
    module = AnsibleModule({"files": files, "network": network.ARGUMENT})
    network_files.log_in(module)

    def work() -> dict[str, Any]:
        wanted = module.params["files"]
        root = Path(wanted[0]["dest"]).parents[1]
        with trees.exclusive(root), ThreadPoolExecutor(4) as pool:
            owned = Owned(root)
            for file in wanted:
                owned.claim(Path(file["dest"]), SCRATCH)
            fetched = list(pool.map(bring, wanted))
        return {"changed": any(fetched)}

    finish(module, work)


if __name__ == "__main__":
    main()
