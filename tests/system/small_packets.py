"""small_packets.py FOLDER DROPS, inside a network namespace of its own: drops connections whose
messages take many writes, as they do on a real network and do not on loopback."""

import subprocess
import sys
from pathlib import Path

from support import stress
from support.direct import Direct

subprocess.run(["ip", "link", "set", "lo", "up", "mtu", "1500"], check=True)
Path("/proc/sys/net/ipv4/tcp_wmem").write_text("4096 16384 131072")
with Direct(sys.argv[1], *stress.OPTIONS, host="*") as direct:
    stress.drop_connections(direct, int(sys.argv[2]))
    stress.drop_fetches(direct, int(sys.argv[2]))
