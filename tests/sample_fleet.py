"""Made-up reports of forty mixed PCs: python tests/sample_fleet.py FOLDER [HOSTS]"""

import random
import sys
from pathlib import Path

from ansible_collections.gpulab.lab.plugins.module_utils.checker.findings import RERUN, Report
from ansible_collections.gpulab.lab.plugins.plugin_utils.fleet import records

# Room, environment, TensorFlow, card, and images a second on the GPU and the CPU.
ROOMS = [
    ("Room A", "research", "2.15.1", "NVIDIA GeForce RTX 3060", 310, 14),
    ("Room B", "intro", "2.10.1", "NVIDIA GeForce GTX 1060", 120, 8),
    ("Room C", "deep-learning", "2.19.1", "NVIDIA GeForce RTX 4070", 520, 19),
    ("Room D", "intro", "2.10.1", "NVIDIA GeForce MX150", 48, 4),
]
NO_CUDNN = ("broken", "cudnn", "cudnn64_8.dll does not load: the module could not be found.", RERUN)
FAULTS = {
    4: (
        "needs-reboot",
        "reboot",
        "The driver changed since the PC started.",
        "Reboot the PC when nobody is using it.",
    ),
    9: (
        "busy",
        "busy",
        "GPU 0 is in use by python (process 4121): 0.4 of 12.6 GB are free.",
        "Check again when that job has ended.",
    ),
    13: NO_CUDNN,
    17: NO_CUDNN,
    26: (
        "needs-visit",
        "wsl-gpu",
        "The GPU is not visible in WSL from this remote logon.",
        "Log on at the PC and run gpulab doctor.",
    ),
}
OFF, SLOW, CPU_ONLY, NEVER = (19, 33), 7, 38, 40


def leg(speed):
    return {
        "images": 300,
        "batch": 16,
        "estimated": False,
        "timed_images": 300,
        "seconds": round(300 / speed, 2),
        "images_per_second": round(speed, 1),
        "first_call_seconds": 2.0,
    }


def write_fleet(lab, count=40):
    folder, chance, inventory = lab / "reports", random.Random(0), {}
    for number in range(1, count + 1):
        name, place = f"pc{number:02}", (number - 1) % 40 + 1
        room, environment, tensorflow, card, gpu, cpu = ROOMS[(place - 1) // 10]
        inventory[name] = {"room": room, "environments": {environment: tensorflow}}
        report = Report("cpu-only" if place == CPU_ONLY else "ready")
        report.tensorflow = report.stack = tensorflow
        report.gpus = [] if place == CPU_ONLY else [card]
        if place in FAULTS:
            report.status, *cause = FAULTS[place]
            report.record(*cause)
        else:
            speeds = {"gpu": gpu / (3 if place == SLOW else 1)} if report.gpus else {}
            for device, speed in (speeds | {"cpu": cpu}).items():
                report.benchmark[device] = leg(speed * chance.uniform(0.95, 1.05))
        if place != NEVER:
            records.write_host(folder, name, report.status, [], {environment: vars(report)})
        if place in OFF:
            cause = {
                "id": "unreachable",
                "evidence": "No route to host",
                "fix": "Switch the PC on.",
            }
            records.write_host(folder, name, "unreachable", [cause], {})
    records.write_inventory(folder, inventory)


if __name__ == "__main__":
    write_fleet(Path(sys.argv[1]), *map(int, sys.argv[2:]))
