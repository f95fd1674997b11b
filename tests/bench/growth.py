"""How the importer's time grows with ten times as much of one thing, in each format."""

import resource
import tempfile
from pathlib import Path

import numpy as np

from bench.measures import row
from support import exports, gltf
from support.exports import Fbx, dae, dae_geometry, dae_material, dae_use, obj, zipped
from support.images import encode_bitmap
from support.programs import run as run_program

MOST = 15


def images(count):
    return {f"maps/{i}.png": encode_bitmap([[(i % 256, i // 256, 0)]]) for i in range(count)}


# Each of these has `count` objects: in one material, in one each, or with a texture each.


def glb_of(count, materials, textures):
    scene = gltf.Scene()
    scene.quad((0, 0, 0), (1, 0, 0), (0, 1, 0), gltf.matte())
    primitive = scene.json["meshes"][0]["primitives"][0]
    for i in range(count):
        paint, mesh = gltf.matte(), 0
        if textures:
            source = scene.add("images", {"uri": f"maps/{i}.png"})
            texture = {"index": scene.add("textures", {"source": source})}
            paint["pbrMetallicRoughness"]["baseColorTexture"] = texture
        if materials:
            own = primitive | {"material": scene.add("materials", paint)}
            mesh = scene.add("meshes", {"primitives": [own]})
        scene.node(mesh=mesh, translation=[i, 0, 0])
    with tempfile.TemporaryDirectory() as folder:
        return {"a.glb": scene.save(Path(folder, "a.glb")).read_bytes()}


def obj_of(count, materials, textures):
    """Its names are in another case than its files', so that each must be searched for."""
    square = obj()
    parts = "".join(f"o {i}\nusemtl M{i * materials}\n{square}" for i in range(count))
    library = "".join(
        f"newmtl m{i}\n" + f"map_Kd C:\\MAPS\\{i}.PNG\n" * textures
        for i in range(count if materials else 1)
    )
    return {"a.obj": "mtllib a.mtl\n" + parts, "a.mtl": library}


def dae_of(count, materials, textures):
    library = "".join(
        dae_material("<diffuse>MAP</diffuse>" * textures, f"m{i}", f"maps/{i}.png")
        for i in range(count if materials else 1)
    )
    nodes = "".join(f"<node>{dae_use(f'm{i * materials}')}</node>" for i in range(count))
    return {"a.dae": dae(dae_geometry() + library, nodes)}


def fbx_of(count, materials, textures):
    scene = Fbx()
    geometry = scene.geometry(None)
    for i in range(count):
        scene.link(geometry, model := scene.model("Twin"))
        if materials:
            material = scene.add("Material", "Paint", to=model)
        if textures:
            scene.add("Texture", "", to=material, plug="DiffuseColor", FileName=f"maps/{i}.png")
    return {"a.fbx": scene.binary()}


def perforated(corners):
    side = round((corners / 4) ** 0.5)
    square = np.array(exports.SQUARE)
    holes = [square + (2 * x + 1, 2 * y + 1, 0) for x in range(side) for y in range(side)]
    rings = "".join(f"<h>{exports.words(4 * i + np.arange(4, 8))}</h>" for i in range(len(holes)))
    points = np.vstack([square * (2 * side + 1), *holes])
    return {"a.dae": dae(dae_geometry(points, lists=f"<ph><p>0 1 2 3</p>{rings}</ph>"))}


def loads():
    """What grows, its smaller count, and the files for a count."""
    for name, make in {"glTF": glb_of, "OBJ": obj_of, "DAE": dae_of, "FBX": fbx_of}.items():
        yield f"{name}: nodes", 2000, lambda n: make(n, False, False)
        yield f"{name}: materials", 2000, lambda n: make(n, True, False)
        yield f"{name}: textures", 400, lambda n: make(n, True, True) | images(n)
        yield (
            f"{name}: textures in a zip",
            400,
            lambda n: {"a.zip": zipped(make(n, True, True) | images(n))},
        )
    yield (
        "Zip entries that nothing uses",
        4000,
        lambda n: {"a.zip": zipped(obj_of(1, True, True) | {f"{i}.txt": "" for i in range(n)})},
    )
    for name, file in ("OBJ", "a.obj"), ("PLY", "text.ply"), ("DAE", "a.dae"), ("FBX", "new.fbx"):
        yield (
            f"{name}: corners of one concave face",
            2000,
            lambda n: {file: exports.MESH_FILES[file](*exports.star(n))},
        )
    yield "DAE: corners of holes in one face", 2000, perforated
    yield "STL: solids", 2000, lambda n: {"a.stl": exports.stl() * n}


def cpu_seconds(files):
    """The least of three imports."""

    def used():
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    times = []
    with tempfile.TemporaryDirectory() as folder:
        path = exports.save(Path(folder), files)
        for _ in range(3):
            before = used()
            result = run_program("bounce-import", path)
            assert result.returncode == 0, result.stdout
            times.append(used() - before)
    return min(times)


def run(options):
    yield row("One square, for the cost of starting", f"{cpu_seconds({'a.obj': obj()}):.3f} CPU-s")
    for what, count, files in loads():
        count //= 10 if options.quick else 1
        small, large = cpu_seconds(files(count)), cpu_seconds(files(10 * count))
        yield row(
            f"{what}, {10 * count:,} over {count:,}",
            f"{large:.3f} / {small:.3f} CPU-s, {large / small:.1f}",
            f"at most {MOST}",
            large <= MOST * small,
        )
