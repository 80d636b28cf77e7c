"""Whether an exam freeze holds."""

from __future__ import annotations

from datetime import datetime, time

from ansible_collections.gpulab.lab.plugins.module_utils.checker.wording import printable

OFF = ("false", "no", "off", "0")


def why(switch: object, until: object, reason: object, now: datetime) -> str:
    """The rest of "HOST is frozen", or nothing. What cannot be read freezes: that does no harm.

    `switch` and `until` are gpulab_freeze and gpulab_freeze_until, and None where they are unset.
    """
    because = f": {printable(reason).rstrip('.')}." if reason else "."
    if str(switch).strip().lower() in OFF or not (until or switch):
        return ""
    if not until:
        return f"until gpulab_freeze is unset{because}"
    text = str(until).strip()
    try:
        end = datetime.fromisoformat(text)
    except ValueError:
        return f"since gpulab_freeze_until is {printable(text)!r}. Write it as 2027-02-14 or 2027-02-14 18:00."
    if len(text) <= len("2027-02-14"):  # that whole day
        end = datetime.combine(end, time.max)
    return f"until {text}{because}" if now <= end.astimezone() else ""
