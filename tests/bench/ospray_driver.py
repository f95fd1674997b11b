"""Renders a glTF scene with OSPRay's path tracer, set up to be comparable with Bounce.

    ospray_driver.py LIBRARY SCENE.glb FOLDER overcast|none 640x360x4 ...

It writes and prints what cycles_driver.py does. It reads only what the benchmarks' rooms use:
float attributes, flat lists of nodes, base-colour textures and a sun.
"""

import ctypes as c
import io
import json
import os
import struct
import sys
import time
from pathlib import Path

import numpy as np
from PIL import Image

OBJECT = 0x8000000 + 100
DATA, MODEL, INSTANCE, LIGHT, MATERIAL, TEXTURE = (OBJECT + n for n in (0, 4, 8, 9, 10, 12))
BOOL, VEC4UC, INT, UINT, VEC3UI, FLOAT, VEC2F, VEC3F = 250, 2503, 4000, 4500, 4502, 6000, 6001, 6002
SRGBA, RGB32F, FB_RGBA32F, PIXEL_BOX, TASK_FINISHED = 1, 5, 3, 1, 100000
MOST_TIMED_SAMPLES = 16
CHANNELS = {"color": (1, 4), "albedo": (32, 3), "normal": (16, 3)}  # its bit, and floats a pixel

osp = c.CDLL(sys.argv[1], c.RTLD_GLOBAL)
borrowed = []  # OSPRay keeps pointers into these arrays


def call(name, *arguments):
    function = getattr(osp, "osp" + name)
    function.restype = c.c_void_p
    return c.c_void_p(function(*(a.encode() if isinstance(a, str) else a for a in arguments)))


def data(array, kind, *shape):
    borrowed.append(array := np.ascontiguousarray(array))
    counts = [*(shape or [len(array)]), 1, 1][:3]
    layout = [x for count in counts for x in (c.c_uint64(count), c.c_int64(0))]
    return DATA, call("NewSharedData", array.ctypes.data_as(c.c_void_p), kind, *layout, None, None)


def handles(objects, kind):
    return data(np.array([each.value for each in objects], "u8"), kind)


def make(kind, *arguments, **parameters):
    thing = call("New" + kind, *arguments)
    for name, value in parameters.items():
        if isinstance(value, tuple):
            code, value = value
        elif isinstance(value, int):
            code, value = BOOL if isinstance(value, bool) else INT, c.c_int(value)
        elif isinstance(value, float):
            code, value = FLOAT, c.c_float(value)
        else:
            code, value = VEC3F, (c.c_float * 3)(*value[:3])
        call("SetParam", thing, name.encode(), code, c.byref(value))
    call("Commit", thing)
    return thing


def texture(pixels, kind, form):
    texels = data(pixels, kind, *pixels.shape[1::-1])
    return TEXTURE, make("Texture", "texture2d", format=(UINT, c.c_uint(form)), data=texels)


class Glb:
    def __init__(self, path):
        raw = Path(path).read_bytes()
        (length,) = struct.unpack_from("<I", raw, 12)
        self.json, self.binary = json.loads(raw[20:20 + length]), raw[28 + length:]

    def view(self, index):
        view = self.json["bufferViews"][index]
        return self.binary[view["byteOffset"]:view["byteOffset"] + view["byteLength"]]

    def accessor(self, index):
        accessor = self.json["accessors"][index]
        kind = {5126: "f4", 5123: "u2", 5125: "u4"}[accessor["componentType"]]
        return np.frombuffer(self.view(accessor["bufferView"]), kind).reshape(accessor["count"], -1)

    def image(self, info):
        image = self.json["images"][self.json["textures"][info["index"]]["source"]]
        pixels = Image.open(io.BytesIO(self.view(image["bufferView"]))).convert("RGBA")
        return texture(np.array(pixels), VEC4UC, SRGBA)


def radiance(material):
    strength = material.get("extensions", {}).get("KHR_materials_emissive_strength", {})
    return np.array(material.get("emissiveFactor", [0, 0, 0])) * strength.get("emissiveStrength", 1)


def convert_material(glb, material):
    """The cheapest of OSPRay's materials that can stand for it."""
    pbr, extensions = material["pbrMetallicRoughness"], material.get("extensions", {})
    *color, alpha = map(float, pbr["baseColorFactor"])
    image = glb.image(pbr["baseColorTexture"]) if "baseColorTexture" in pbr else None
    if radiance(material).any():
        return make("Material", "luminous", color=radiance(material))
    if "KHR_materials_transmission" in extensions:
        return make("Material", "glass" if "KHR_materials_volume" in extensions else "thinGlass")
    if "KHR_materials_specular" in extensions:
        return make("Material", "obj", kd=color, d=alpha, **({"map_kd": image} if image else {}))
    factors = {name: float(pbr[name + "Factor"]) for name in ("metallic", "roughness")}
    factors |= {"map_baseColor": image} if image else {}
    factors |= {"baseColor": color, "opacity": alpha, "ior": 1.5, "specular": 1.0}
    return make("Material", "principled", **factors)


def matrix(node):
    if "matrix" in node:
        return np.array(node["matrix"]).reshape(4, 4).T
    x, y, z, w = node.get("rotation", [0, 0, 0, 1])
    cross, result = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]]), np.eye(4)
    result[:3, :3] = (np.eye(3) + 2 * w * cross + 2 * cross @ cross) * node.get("scale", 1)
    result[:3, 3] = node.get("translation", 0)
    return result


def overcast_light():
    """The CIE overcast sky of env/overcast.hdr."""
    height = np.sin((np.arange(64) + 0.5) / 64 * np.pi - np.pi / 2)
    rows = np.where(height > 0, 10 * (1 + 2 * height) / 3, 1).astype("f4")
    pixels = np.tile(rows[:, None, None], (1, 128, 3))
    return make("Light", "hdri", map=texture(pixels, VEC3F, RGB32F))


def quad_light(corners, nits):
    """From the three corners of half of it."""
    k = np.argmax([np.linalg.norm(corners[i - 1] - corners[i - 2]) for i in range(3)])
    edges = {"edge1": corners[k - 2] - corners[k], "edge2": corners[k - 1] - corners[k]}
    return make("Light", "quad", position=corners[k], color=nits, **edges)


def add_primitive(glb, primitive, place, materials, models, lights):
    arrays = {name: glb.accessor(index) for name, index in primitive["attributes"].items()}
    points = (arrays["POSITION"] @ place[:3, :3].T + place[:3, 3]).astype("f4")
    triangles = glb.accessor(primitive["indices"]).astype("u4").reshape(-1, 3)
    nits = radiance(glb.json["materials"][primitive["material"]])
    if nits.any() and len(triangles) == 2:
        lights.append(quad_light(points[triangles[0]], nits))
        return
    mesh = {"vertex.position": data(points, VEC3F), "index": data(triangles, VEC3UI)}
    if "NORMAL" in arrays:
        normals = arrays["NORMAL"] @ np.linalg.inv(place[:3, :3])
        mesh["vertex.normal"] = data(normals.astype("f4"), VEC3F)
    if "TEXCOORD_0" in arrays:
        mesh["vertex.texcoord"] = data(arrays["TEXCOORD_0"], VEC2F)
    material = MATERIAL, materials[primitive["material"]]
    models.append(make("GeometricModel", make("Geometry", "mesh", **mesh), material=material))


def build(glb, overcast):
    """Returns the world, and the parameters of its first camera."""
    materials = [convert_material(glb, material) for material in glb.json["materials"]]
    models, lights, cameras = [], [overcast_light()] if overcast else [], []
    for node in glb.json["nodes"]:
        place = matrix(node)
        if "camera" in node:
            fovy = float(np.degrees(glb.json["cameras"][node["camera"]]["perspective"]["yfov"]))
            axes = {"direction": -place[:3, 2], "up": place[:3, 1]}
            cameras.append({"position": place[:3, 3], "fovy": fovy, **axes})
        if "extensions" in node:
            lux = float(glb.json["extensions"]["KHR_lights_punctual"]["lights"][0]["intensity"])
            lights.append(make("Light", "distant", direction=-place[:3, 2], intensity=lux))
        for primitive in glb.json["meshes"][node["mesh"]]["primitives"] if "mesh" in node else []:
            add_primitive(glb, primitive, place, materials, models, lights)
    instance = make("Instance", make("Group", geometry=handles(models, MODEL)))
    world = make("World", instance=handles([instance], INSTANCE), light=handles(lights, LIGHT))
    return world, cameras[0]


def render(world, view, key, folder):
    width, height, samples = map(int, key.split("x"))
    # OSPRay has no seed. A reference is traced upside down, so that it shares no noise with others.
    way_up = -1 if samples > MOST_TIMED_SAMPLES else 1
    view = view | {"up": view["up"] * way_up}
    camera = make("Camera", "perspective", aspect=width / height, **view)
    depth = {"maxScatteringEvents": 9, "roulettePathLength": 2}
    box = UINT, c.c_uint(PIXEL_BOX)
    renderer = make("Renderer", "pathtracer", pixelSamples=samples, pixelFilter=box, **depth)
    film = make("FrameBuffer", width, height, FB_RGBA32F, sum(bit for bit, _ in CHANNELS.values()))
    start = time.process_time()
    call("Wait", call("RenderFrame", film, renderer, camera, world), TASK_FINISHED)
    cpu_s = time.process_time() - start
    for name, (bit, floats) in CHANNELS.items():
        mapped = c.cast(call("MapFrameBuffer", film, bit), c.POINTER(c.c_float))
        pixels = np.nan_to_num(np.ctypeslib.as_array(mapped, (height, width, floats))[..., :3])
        header = b"PF\n%d %d\n-1.0\n" % (width, height)
        Path(folder, f"{key}.{name}.pfm").write_bytes(header + pixels[::way_up, ::way_up].tobytes())
    print("RESULT", key, cpu_s, flush=True)


def main(path, folder, sky, *keys):
    assert not osp.ospInit(None, None), "OSPRay cannot start"
    world, view = build(Glb(path), sky != "none")
    for key in keys:
        render(world, view, key, folder)
    os._exit(0)  # OSPRay's teardown wants every handle released


main(*sys.argv[2:])
