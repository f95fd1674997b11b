"""stress.py [SWITCHES [DROPS]]: fails if a process ends, stalls or keeps descriptors."""

import sys
import tempfile

from support import stress
from support.direct import Direct
from support.namespace import can_make_namespaces, run_in_namespace

given = list(map(int, sys.argv[1:]))
switches, drops = given + [10_000, 1_000][len(given):]
for trial, count in (stress.switch_scenes, switches), (stress.drop_connections, drops):
    with tempfile.TemporaryDirectory() as folder, Direct(folder, *stress.OPTIONS) as direct:
        trial(direct, count)
        print(f"{trial.__name__}: {count}, with descriptors {stress.descriptors(direct)}")
if can_make_namespaces():
    with tempfile.TemporaryDirectory() as folder:
        run_in_namespace("small_packets.py", folder, drops, timeout=None)
        print(f"drop_connections and drop_fetches with small packets: {drops} each")
else:
    print("small packets: skipped, since network namespaces cannot be made here")
