"""The time and the peak memory of one command in a new process."""

import os
import subprocess
import sys
import time

ANSWERS = "\n\n1\n1\n1\n"  # an interview passes twice, directs three links, and stops


def in_a_shell(arguments):
    """The seconds and the peak GB of `graphoid ARGUMENTS`."""
    # A child inherits its parent's peak memory, so a small process stands between the two.
    command = [sys.executable, __file__, *map(str, arguments)]
    seconds, kilobytes = subprocess.check_output(command, input=ANSWERS.encode()).split()
    return float(seconds), int(kilobytes) / 1e6


if __name__ == "__main__":
    start = time.perf_counter()
    child = subprocess.Popen(
        [sys.executable, "-m", "graphoid", *sys.argv[1:]],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    _, status, usage = os.wait4(child.pid, 0)
    assert os.waitstatus_to_exitcode(status) in (0, 1, 3), sys.argv[1:]
    print(time.perf_counter() - start, usage.ru_maxrss)
