"""Makes the slow references that the other benchmarks would make on their first run.

No time of theirs is used, so this may run under nice on a busy machine.
"""

from bench import peers, renderers, rooms
from bench.measures import row


def run(options):
    for room in rooms.daylit(options):
        for peer in peers.CYCLES, peers.OSPRAY:
            peers.reference(options, peer, room)
        renderers.reference(options, room)
        yield row(room.name, "kept")
