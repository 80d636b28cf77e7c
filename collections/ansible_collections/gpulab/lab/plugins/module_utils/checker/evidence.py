"""Finds a failing program's own error line, among its tracebacks and its other output."""

import io
import re
from typing import List

from .logs import diagnose
from .signatures import signatures

LENGTH = 500
# How many of a log's last lines are searched, and how many are kept with a cause.
SEARCHED_LINES, KEPT_LINES = 2000, 60
COLOUR = re.compile(r"\x1b\[[0-9;]*m")
TRACEBACK = "Traceback (most recent call last):"
FRAME = re.compile(r'\s*File ".*", line \d+')
# What Python and TensorFlow write around an error's message.
WRAPPING = re.compile(
    r"Traceback \(most recent|During handling of the above|The above exception was the direct"
    r"|Detected at node |Caused by op |Node: '|\[\[|Hint: If you want to see a list of allocated"
)
# These begin an error that Python reports while it shuts down. It is never why a program failed.
SHUTDOWN = re.compile(r"Exception ignored|Error in atexit")
# The lines below the level of an error, as TensorFlow, absl, Python's logging and Jupyter mark them.
CHATTER = re.compile(r"[IW]\d{4} |[\d-]+ [\d:.]+: [IW] |(INFO|WARNING):|\[[DIW] [\d:. -]+\w+\]")
FATAL = re.compile(r"F\d{4} |[\d-]+ [\d:.]+: F |\s*what\(\): |Fatal Python error|LLVM ERROR")


def own_words(message: str) -> str:
    """An exception's message on one line, without the stack traces that frameworks put in it."""
    kept, frame_indent = [], None
    for line in COLOUR.sub("", message).splitlines():
        indent = len(line) - len(line.lstrip())
        if FRAME.match(line):
            frame_indent = indent
        elif line.strip() and (frame_indent is None or indent <= frame_indent):
            frame_indent = None
            if not WRAPPING.match(line.strip()):
                kept.append(line)
    return " ".join(" ".join(kept).split())[:LENGTH]


def error_line(log: str, crashed: bool = False) -> str:
    """Why a program ended. One that `crashed` did not end by an exception, whatever it printed."""
    lines = _without_noise(log)
    fatal = [line for line in lines if FATAL.match(line)]
    if fatal:
        return own_words(fatal[0])
    starts = [index for index, line in enumerate(lines) if line.startswith(TRACEBACK)]
    if starts and not crashed:
        # A message may hold a traceback of its own. The last one ends in the error itself.
        return own_words("\n".join(lines[starts[-1] :]))
    for line in reversed(lines[-KEPT_LINES:]):
        if not _is_in_healthy_runs(line):
            return own_words(line)
    return ""


def _is_in_healthy_runs(line: str) -> bool:
    found = diagnose(io.BytesIO(line.encode(errors="replace")))
    kinds = {signatures()[cause["id"]].kind for cause in found["causes"]}
    return found["verdict"] == "harmless" or kinds == {"warning"}


def _without_noise(log: str) -> List[str]:
    kept, in_shutdown = [], False
    for line in COLOUR.sub("", log).splitlines()[-SEARCHED_LINES:]:
        if SHUTDOWN.match(line):
            in_shutdown = True
        elif in_shutdown:
            # Its traceback is indented, and the exception's own line ends it.
            in_shutdown = line.startswith((" ", TRACEBACK))
        elif line.strip() and not CHATTER.match(line):
            kept.append(line)
    return kept


def end_of(log: str) -> str:
    """The part of a log that a report keeps."""
    lines = COLOUR.sub("", log).strip().splitlines()[-KEPT_LINES:]
    return "\n".join(line[:LENGTH] for line in lines)
