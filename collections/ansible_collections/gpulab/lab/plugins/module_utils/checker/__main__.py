"""python -m gpulab_check verify JOB_FILE | step NAME

`verify` prints one environment's report as JSON, and runs each `step` as a child process.
"""

import json
import sys


def main(command: str, argument: str) -> None:
    if command == "step":
        from .steps import run_step

        run_step(argument)
    else:
        from .ladder import climb

        with open(argument, encoding="utf-8") as job:
            print(json.dumps(climb(json.load(job))))


if __name__ == "__main__":
    main(*sys.argv[1:])
