"""families.py FOLDER ADDRESS..., inside a network namespace of its own: gives the machine just
those addresses, and has a worker join over each."""

import subprocess
import sys

from support import gltf
from support.direct import Direct
from support.programs import run

folder, *addresses = sys.argv[1:]
subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
for address in addresses:
    ready_at_once = ["nodad"] * (":" in address)
    subprocess.run(["ip", "address", "add", address, "dev", "lo", *ready_at_once], check=True)

with Direct(folder, "--roles", "strict", host="*") as direct:
    for address in addresses:
        host = f"[{address}]" if ":" in address else address
        direct.add_worker(address=f"{host}:{direct.port}")
    direct.wait(lambda: len(direct.status.workers) == len(addresses), "the workers", 60)
    direct.show("picture", direct.compile(gltf.small_room()))
    assert direct.picture("picture").any()
    assert run("bounce-direct", "--listen", f"*:{direct.port}", "--probe").returncode == 0
