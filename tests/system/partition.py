"""partition.py ROOM DATA, inside a network namespace of its own: cuts the workers off from the
direct process in mid-frame, with no reset or error for either side, and then lets them dial
again. The old connections stay cut, as if their host had gone."""

import subprocess
import sys

from support import farm
from support.bounce import Server


def nft(*rules):
    subprocess.run(["nft", "-f", "-"], input="\n".join(rules) + "\n", text=True, check=True)


subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
with Server(sys.argv[1], "--roles", "strict", "--workers", 2, data=sys.argv[2]) as server:
    farm.settle(server, 2)
    first = server.direct_port()
    wanted = "state", "established", f"( dport = :{first} or dport = :{first + 1} )"
    listing = subprocess.check_output(["ss", "-Htn", *wanted], text=True).splitlines()
    old_ports = ", ".join(line.split()[2].rpartition(":")[2] for line in listing)
    nft(
        "add table inet cut",
        "add chain inet cut wire { type filter hook input priority 0; }",
        f"add rule inet cut wire tcp dport {first}-{first + 1} drop",
        f"add rule inet cut wire tcp sport {first}-{first + 1} drop",
    )
    farm.begin(server)
    status = server.wait_for_status(lambda status: status["state"] == "waiting", "the silence")
    assert status["workers"] == 0 and "no worker" in status["problem"]
    nft(
        "flush chain inet cut wire",
        *(f"add rule inet cut wire tcp {end} {{ {old_ports} }} drop" for end in ("sport", "dport")),
    )
    farm.assert_finishes_undisturbed(server)
