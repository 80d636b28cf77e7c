"""How long gpulab waits on a host, in seconds. Only a program that hangs should meet these."""

# For a program that works on the PC alone, and for another run to end its step.
STEP_SECONDS = 3600
# For one that downloads. A whole room may share a slow uplink.
DOWNLOAD_SECONDS = 12 * 3600
# For the checker as a whole, in multiples of the limit that it gives each of its own processes.
CHECKER_PROCESSES = 12


def in_words(seconds: float) -> str:
    return f"{seconds:g} seconds" if seconds < 120 else f"{seconds / 60:.0f} minutes"
