from pathlib import Path

from ansible_collections.gpulab.lab.plugins.plugin_utils.sources import COLLECTION
from gpulab.render.collection import checker_id, content_id, files_for


def blocks_folder() -> Path:
    """Where the hand-written roles/ and plugins/ lie."""
    return COLLECTION


def needed_roles(_lab: object, _stacks: object) -> set[str]:
    """Every lab gets all of the collection's roles."""
    return {role.name for role in (COLLECTION / "roles").iterdir()}


def copy_blocks(_roles: object) -> dict[Path, bytes]:
    return files_for(None)
