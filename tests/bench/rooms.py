"""The rooms that pictures are measured on."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from training.rooms import write_room

INTERIORS = "white-room", "staircase", "breakfast-room", "veach-ajar"
# Far from the seeds that are trained on. They have no lamps, which the OSPRay driver lacks, and no
# panes, behind which the peers could only stumble on the sky.
GENERATED_SEEDS = 10000, 10004


@dataclass
class Room:
    name: str
    scene: Path
    sky: Path = None

    @property
    def arguments(self):
        return self.scene, "--env", self.sky or "none"

    def kept(self, options, what):
        """Where a render of it is kept between runs."""
        digest = hashlib.sha256(self.scene.read_bytes()).hexdigest()[:8]
        (options.output / "kept").mkdir(exist_ok=True)
        return options.output / "kept" / f"{self.name}.{digest}.{what}.npz"


def public(options, name, sky=None):
    return Room(name, options.scenes / "interiors" / f"{name}.glb", sky)


def interiors(options):
    """Only the second under --quick."""
    return [public(options, name) for name in (INTERIORS[1:2] if options.quick else INTERIORS)]


def daylit(options):
    """Only the kitchen under --quick."""
    overcast = options.scenes / "env/overcast.hdr"
    rooms = [public(options, "kitchen", overcast), public(options, "bathroom")]
    for seed in [] if options.quick else GENERATED_SEEDS:
        rooms.append(Room(f"room-{seed}", write_room(options.output, seed, True), overcast))
    return rooms[:1] if options.quick else rooms
