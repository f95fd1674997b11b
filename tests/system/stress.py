"""stress.py [SWITCHES [DROPS]]: fails if a process ends, stalls or keeps descriptors."""

import sys
import tempfile
import time

from support import stress
from support.direct import Direct

counts = dict(zip([stress.switch_scenes, stress.drop_connections], [10_000, 1_000]))
counts |= zip(counts.copy(), map(int, sys.argv[1:]))
for trial, count in counts.items():
    with tempfile.TemporaryDirectory() as folder:
        with Direct(folder, "--roles", "strict", "--link-mbit", 100_000) as direct:
            start_s = time.monotonic()
            trial(direct, count)
            print(f"{trial.__name__}: {count} in {time.monotonic() - start_s:.0f} s;", end=" ")
            print(f"descriptors: {stress.descriptors(direct)}", flush=True)
