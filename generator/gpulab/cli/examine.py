"""`gpulab doctor` on a machine that has the whole of gpulab: the checker that every host has."""

from pathlib import Path

from ansible_collections.gpulab.lab.plugins.module_utils.checker import doctor
from gpulab.catalog import catalog
from gpulab.errors import GpulabError
from gpulab.labfile.spec import SYSTEM_PREFIX, USER_PREFIX


def examine(log: str | None, python: str | None, benchmark: str, as_json: bool) -> int:
    """Returns the exit status."""
    if log is not None and python:
        raise GpulabError("--log and --python ask two different things", "Give one of them.")
    try:
        if log is not None:
            return doctor.read_log(log, as_json)
        files = (
            Path(root, "doctor/lab.json").expanduser() for root in (SYSTEM_PREFIX, USER_PREFIX)
        )
        labs = filter(None, (doctor.installed(str(file)) for file in files))
        envs = [env for lab in labs for env in lab["environments"]]
        lab = {"device_ids": catalog().gpus.device_ids, "environments": envs}
        return doctor.check_machine(lab, python, benchmark, as_json)
    except doctor.BadInput as error:
        raise GpulabError(str(error)) from None
