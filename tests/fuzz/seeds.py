"""seeds.py FOLDER: writes a few valid inputs for each fuzz target to start from."""

import base64
import json
import re
import struct
import sys
import tempfile
from pathlib import Path

import numpy as np

from fuzz import export_seeds
from support import documents, gltf, photometry
from support.compiled import Compiled
from support.images import encode_bitmap
from support.stand_in import messages


def varied_scene():
    scene = gltf.Scene()
    texture = scene.texture(encode_bitmap(np.full((2, 2, 4), 128)))
    moved = texture | {"texCoord": 1, "extensions": {"KHR_texture_transform": {"rotation": 1}}}
    material = gltf.glass(0.2, solid=True) | {"alphaMode": "BLEND", "normalTexture": moved}
    material["pbrMetallicRoughness"]["baseColorTexture"] = texture
    material["extensions"]["KHR_materials_clearcoat"] = {"clearcoatFactor": 1}
    corners, fours = np.eye(3), np.eye(4)[:3]
    attributes = {
        "NORMAL": corners,
        "TANGENT": fours,
        "COLOR_0": fours,
        "TEXCOORD_0": corners[:, :2],
    }
    mesh = scene.mesh(
        corners, [0, 1, 2], material, **attributes, JOINTS_0=fours * 0, WEIGHTS_0=fours
    )
    scene.json["meshes"][0]["primitives"][0] |= {"mode": 5, "targets": [{"POSITION": 0}]}
    indices = {"bufferView": scene.view(b"\1"), "componentType": 5121}
    scene.json["accessors"][0]["sparse"] = {
        "count": 1,
        "indices": indices,
        "values": {"bufferView": 1},
    }
    copies = {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": scene.accessor(corners)}}}
    scene.node(mesh=mesh, weights=[0.5], skin=scene.add("skins", {"joints": [1]}))
    scene.node(
        children=[scene.add("nodes", {"mesh": mesh, "scale": [1, 2, -1], "extensions": copies})]
    )
    scene.quad((0, 0, -1), (2, 0, 0), (0, 2, 0), gltf.matte(emission=(1, 1, 1)))
    scene.lamp("spot", 9, (1, 1, 1), (0, 0, 0), spot={"outerConeAngle": 1}, range=9)
    scene.camera((1, 1, 3), (0.3, 0.3, 0.3), 20)
    return scene


def as_text(scene):
    uri = "data:;base64," + base64.b64encode(scene.buffer).decode()
    return json.dumps(scene.json | {"buffers": [{"uri": uri}]}, separators=",:").encode()


def as_blobs(scene):
    with tempfile.TemporaryDirectory() as folder:
        compiled = Compiled(scene.save(Path(folder) / "scene.glb"))
    blobs = []
    for ref in *compiled.manifest.meshes, *compiled.manifest.textures:
        blobs.append(compiled.blobs[ref.hash.hex()])
        ref.hash = bytes([len(blobs)] * 32)
    blobs.insert(0, compiled.manifest.SerializeToString())
    return b"".join(struct.pack("<H", len(blob)) + blob for blob in blobs)


def work_messages():
    work, blob = messages("work"), {"hash": bytes(32), "size": 1}
    axes = [dict(zip("xyz", axis)) for axis in np.eye(3)]
    spec = {
        "workspace": "default",
        "epoch": 1,
        "revisions": dict.fromkeys(("geometry", "lighting", "camera", "display"), 1),
        "scene": blob,
        "lighting": {"environment": {"kind": 3, "map": blob}},
        "camera": dict(zip(("position", "target", "up"), axes)),
        "sampling": {"width": 4, "height": 4},
        "goal": {"quality": 0, "samples": 1},
        "display": {"gather": {"radius_px": 3}},
    }
    job = {field.name: 1 for field in work.Job.DESCRIPTOR.fields} | {"x": 0, "y": 0}
    job |= {"planes": 18, "camera": spec["camera"], "sampling": spec["sampling"]}
    scenes = {"ids": [1], "added": [{"id": 1, "spec": spec}]}
    yield work.Reply(protocol=1, scenes=scenes, jobs=[job])
    yield work.Request(protocol=1, chunk={"blob": blob, "offset": 0})
    readiness = {"ready": [2], "failed": [{"id": 1, "problem": "a"}]}
    yield work.Delivery(protocol=1, session=1, readiness=readiness)
    for protocol, size in (1, 104), (2, 52):
        result = {"lease": 1, "sums": bytes(size), "traced_s": 0.01, "held_s": 0.02}
        yield work.Delivery(protocol=protocol, session=1, result=result)


PLACE = {"latitude_deg": 51, "longitude_deg": 0, "date": "2030-06-21", "time": "17:30"}
BODIES = [
    {"position": [1, 2, 3], "up": [0, 1, 0], "yfov_deg": 40, "section_height": 2, "name": "Table"},
    {
        "width": 64,
        "samples_per_worker": 9,
        "gather": "exact",
        "gather_radius": 3,
        "exposure": "auto",
    },
    {"environment": {"place": PLACE, "north_deg": 9}, "gains": {"lamps": 2}, "model": {"up": "z"}},
    {"lamps": {"A": {"type": "rectangle", "position": [0, 2, 0], "width": 1, "lumens": 9}}},
    {"lamps": {"Floor lamp": {"kelvin": 3000, "dimmer": 2, "direction": [0, 1, 0], "cone_deg": 9}}},
    {"lamps": {"A": {"type": "disc", "position": [0, 2, 0], "group": "G", "profile": "a.ies"}}},
    {"groups": {"lamps": {"kelvin": 3000}}, "planes": {"P": {"center": [0, 1, 0], "width": 2}}},
    {"materials": {"Rug": {"color": [1, 0, 0], "emission_nits": 9, "emission_color": [1, 1, 0]}}},
]


def document_with(part, **sections):
    """Every part that it names is the one that follows it."""
    text = json.dumps(documents.Document() | sections)
    return re.sub("[0-9a-f]{64}", "0" * 64, text).encode() + b"\0" + part


PART = "0" * 64
TEXTURE = {"image": PART, "channel": "a", "uv_set": 1, "transform": [1, 0, 0, 0, 1, 0]}
PIECES = [{"mesh": PART, "material": "Glow", "instances": each}
          for each in (PART, [documents.IDENTITY])]
SEEDS = {
    "document": [
        document_with(documents.square(), lamps={"A": {"type": "disc", "width": 1, "height": 2}}),
        document_with(documents.square(), objects={"A": {"pieces": PIECES[1:]}}),
        document_with(documents.square(), objects={"A": {"pieces": PIECES}}),
        document_with(documents.square(), environment={"kind": "sky", "strength": 2},
                      materials={"Glow": {"alpha_texture": TEXTURE, "ior": 2, "solid": True}}),
    ],
    "photometry": [
        photometry.ies(photometry.wall_washer, [0, 45, 90], tilt="INCLUDE\n1 2 0 90 1 1").encode(),
        photometry.ies(photometry.wall_washer, [0, 90], [-90, 0, 90], type=2).encode(),
        photometry.ldt(photometry.wall_washer, 4, range(0, 91, 15)).encode(),
    ],
    "gltf": [as_text(varied_scene()), as_text(gltf.small_room())],
    "scene": [as_blobs(varied_scene()), as_blobs(gltf.small_room())],
    "messages": [message.SerializeToString() for message in work_messages()],
    "api": [json.dumps(body).encode() for body in BODIES],
}

for target, inputs in (SEEDS | export_seeds.SEEDS).items():
    (folder := Path(sys.argv[1], target)).mkdir(parents=True, exist_ok=True)
    for number, data in enumerate(inputs):
        (folder / f"seed-{number}").write_bytes(data.encode() if isinstance(data, str) else data)
