"""Wall times of commands on small tables: with no compiled code, and once it is there.

Run: python benchmarks/first_run.py [SEED]. The real tables need GRAPHOID_DATA.
"""

import os
import secrets
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import graphoid as gd
from graphoid.report.progress import COMPILING

SIMULATED, LATER_RUNS = 4, 3
REAL = "lalonde", "concrete"


def commands(folder, seed):
    """Write the tables into the folder, and yield the commands that read them."""
    for number in range(SIMULATED):
        table, _ = gd.simulate("dag", 1000, variables=10, categorical=0.5, seed=seed + number)
        table.write_csv(folder / f"mixed{number}.csv")
        yield f"learn mixed{number}.csv"
    for name in REAL if "GRAPHOID_DATA" in os.environ else ():
        source = Path(os.environ["GRAPHOID_DATA"], "everyday", f"{name}.csv.gz")
        (folder / source.name).symlink_to(source.resolve())
        yield f"learn {source.name}"
    cause, effect = [column.name for column in table if column.n_unique() > 100][:2]
    last = f"mixed{number}.csv"
    gd.save(gd.learn(folder / last), folder / "result.json")
    yield f"learn {last} --output report.html"
    yield f"learn {last} --structure pag"
    yield f"learn {last} --bootstrap 100"
    yield f"check result.json {last}"
    yield f"effect {last} {cause} {effect}"
    yield f"whatif result.json {last} --do {cause}=1"
    yield f"blanket {last} {effect}"


def timed(command, folder, **settings):
    """The seconds that a command takes, and whether it waited for the compiler."""
    start = time.perf_counter()
    process = subprocess.Popen(
        [sys.executable, "-m", "graphoid", *command.split()],
        cwd=folder,
        env=os.environ | settings,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    )
    messages = process.communicate()[1]
    seconds = time.perf_counter() - start
    with suppress(ProcessLookupError):  # its background compiler would slow the next command
        os.killpg(process.pid, signal.SIGKILL)
    if process.returncode not in (0, 1, 3):
        sys.exit(f"graphoid {command} failed:\n{messages}")
    return seconds, COMPILING in messages


if __name__ == "__main__":
    seed = int(sys.argv[1]) if sys.argv[1:] else secrets.randbelow(10**6)
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode
    print(f"Seeds from {seed}\n{'command':<48}{'first':>8}{'later':>8}")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        timed("compile", folder)
        for number, command in enumerate(commands(folder, seed)):
            later = min(timed(command, folder)[0] for _ in range(LATER_RUNS))
            first, waited = timed(command, folder, NUMBA_CACHE_DIR=f"{name}/cache{number}")
            remark = "  waited for the compiler" * waited
            print(f"{command:<48}{first:6.1f} s{later:6.2f} s{remark}", flush=True)
