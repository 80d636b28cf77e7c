"""A virtual environment under gpulab's own launcher, kernels and links, as site.yml leaves one."""

import json
import tempfile
from contextlib import contextmanager
from pathlib import Path

from ansible_collections.gpulab.lab.plugins.module_utils.checker.ladder import for_interpreter
from ansible_collections.gpulab.lab.plugins.module_utils.linux import scripts
from ansible_collections.gpulab.lab.plugins.module_utils.linux.layout import Layout

NAME, FINGERPRINT = "course", "0123456789ab"


@contextmanager
def open_prefix():
    """Other accounts can read it, unlike pytest's folders."""
    with tempfile.TemporaryDirectory(prefix="gpulab-test-") as name:
        Path(name).chmod(0o755)
        yield Path(name)


def put_in_use(root, build, framework, **settings):
    """Returns the environment as the checker's job has it."""
    layout = Layout(root)
    env = for_interpreter("", [framework]) | {"name": NAME, "downloads": [], "packages": []}
    env |= {"fingerprint": FINGERPRINT, "packages_id": "the-stack"} | settings
    recipe = {"root": str(root), "name": NAME, "tensorflow": "2", "fingerprint": FINGERPRINT}
    scripts.write_scripts(build, recipe | {"system": False}, [build / "lib/cuda"], None)
    record = {"version": 1, "fingerprint": FINGERPRINT}
    (build / "share/gpulab/build.json").write_text(json.dumps(record))
    for link, target in {layout.current(NAME): build, **layout.links([env])}.items():
        Path(link).parent.mkdir(parents=True, exist_ok=True)
        Path(link).symlink_to(target)
    return layout.subject(env)
