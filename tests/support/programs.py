"""Running the built programs."""

import contextlib
import os
import subprocess
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BIN = Path(os.environ.get("BOUNCE_BIN", ROOT / "build/bin"))


def run(program, *arguments, timeout=120, programs=BIN, **options):
    """Runs a program to its end, and returns its status and output."""
    command = [programs / program, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=timeout, **options)


@contextlib.contextmanager
def started(program, *arguments, **options):
    """Runs a program until the end of a `with`."""
    with subprocess.Popen([BIN / program, *map(str, arguments)], **options) as process:
        try:
            yield process
        finally:
            process.terminate()


def wait_for(condition, what, timeout=60, pause_s=0.02):
    """Returns the first true value of condition(). One that blocks needs no pause."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, f"waited {timeout} s for {what}"
        time.sleep(pause_s)
    return value


def children_of(pid, program=None):
    """The ids of a process's living children, or of those that run one program."""
    found = []
    for listing in Path(f"/proc/{pid}/task").glob("*/children"):
        found += map(int, _read(listing).split())
    return [child for child in found if is_alive(child) and program in (None, program_of(child))]


def program_of(pid):
    return _read(Path(f"/proc/{pid}/comm")).strip()


def is_alive(pid):
    return _read(Path(f"/proc/{pid}/stat")).rpartition(")")[2].split()[:1] not in ([], ["Z"])


def sockets_of(pid):
    """A name for each socket that a process has open."""
    targets = set()
    for fd in Path(f"/proc/{pid}/fd").iterdir():
        with contextlib.suppress(FileNotFoundError):
            targets.add(os.readlink(fd))
    return {target for target in targets if target.startswith("socket:")}


def cpu_seconds(pid):
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def memory_mb(pid, field="VmRSS"):
    """Resident memory now or, as VmHWM, at its highest."""
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(field)) * 1024 / 1e6


def _read(path):
    try:
        return path.read_text()
    except (FileNotFoundError, ProcessLookupError):
        return ""
