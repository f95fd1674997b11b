"""Scene documents and their parts: the importer's reader, and the routes that keep one in step."""

import http.client
import io
import json
import struct
import tomllib
import zipfile
import zlib

import numpy as np
import pytest

from support.compiled import Compiled, refusal
from support.documents import IDENTITY, Document, hash_of, moved, square
from support.images import encode_bitmap, encode_hdr
from support.programs import run, wait_for

IES = b"IESNA:LM-63-2002\nTILT=NONE\n1 -1 1 2 1 1 2 0 0 0\n1 1 0\n0 180\n0\n100 100\n"


def full_document():
    document = Document()
    image = document.part(encode_bitmap([[(10, 20, 30, 40)]]))
    matrices = np.array([moved(x) for x in range(3)], "<f4").tobytes()
    mesh = document.part(square(2))
    document["objects"]["Row"] = {"matrix": moved(y=5), "pieces": [
        {"mesh": mesh, "material": "Paint", "instances": document.part(matrices)},
        {"mesh": mesh, "material": "Glow", "instances": [moved(z=1)]},
    ]}
    document["materials"]["Paint"] = {
        "color_texture": {"image": image, "wrap": "mirror", "transform": [2, 0, 0, 0, 3, 0]},
        "alpha_texture": {"image": image, "channel": "a"},
        "roughness_texture": {"image": image, "channel": "r"},
        "metallic_texture": {"image": image, "channel": "b"},
    }
    document["lamps"] = {"Bulb": {"position": [0, 1, 1], "direction": [1, 0, 0],
                                  "profile": document.part(IES)}}
    document["environment"] = {"kind": "map", "map": document.part(encode_hdr(np.ones((4, 8, 3))))}
    return document


def test_a_document_compiles_to_what_it_says(tmp_path):
    document = full_document()
    compiled = Compiled(document.save(tmp_path))
    manifest, paint = compiled.manifest, compiled.materials["Paint"]
    assert list(manifest.objects) == ["Sign", "Row"]
    assert (len(manifest.meshes), manifest.triangles, manifest.distinct_triangles) == (2, 10, 4)
    places = [tuple(instance.transform[3::4]) for instance in manifest.instances]
    assert places == [(0, 0, 0), (0, 5, 0), (1, 5, 0), (2, 5, 0), (0, 5, 1)]
    assert compiled.triangles().max(axis=(0, 1)).tolist() == [3, 6, 1]
    assert compiled.texels(paint.color_texture).tolist() == [[[10, 20, 30, 40]]]
    assert compiled.texels(paint.metallic_roughness_texture)[0, 0, 1:3].tolist() == [10, 30]
    assert paint.alpha_mode == paint.BLEND and paint.color_texture.transform[4] == 3
    (lamp,) = manifest.lamps
    assert lamp.direction.x == 1 and lamp.profile_lumens == pytest.approx(400 * np.pi, rel=1e-3)
    assert manifest.environment.map.hash.hex() in compiled.blobs
    assert sorted(compiled.report["parts"]) == sorted(document.parts) and not compiled.notes


def test_parts_are_compiled_once_and_again_if_the_store_loses_them(tmp_path):
    document, store = full_document(), tmp_path / "store"
    path = document.save(tmp_path)

    def imported():
        result = run("bounce-import", path, "--store", store, "--parts", tmp_path / "parts")
        assert result.returncode == 0, result.stdout + result.stderr
        return json.loads(result.stdout)["hash"]

    first = imported()
    blobs = [each for each in store.iterdir() if each.is_file()]
    for blob in blobs:
        blob.unlink()
    assert imported() == first and all(blob.exists() for blob in blobs)
    # The folder of --parts is trusted, so only a second compilation would notice this.
    (tmp_path / "parts" / hash_of(square())).write_bytes(square(7))
    (tmp_path / "parts" / hash_of(IES)).write_bytes(b"no profile")
    assert imported() == first


def piece(document):
    return document["objects"]["Sign"]["pieces"][0]


@pytest.mark.parametrize("spoil, words", [
    (lambda d: d.update(format=2), "upgrade"),
    (lambda d: d.pop("format"), '"format": 1'),
    (lambda d: d.update(lamps=[]), "lamps must be"),
    (lambda d: d.update(lamps={"L": {"type": "laser"}}), 'lamps "L": type must be one of'),
    (lambda d: d.update(lamps={"L": {"profile": d.part(b"TILT=NONE\n1")}}), 'lamps "L": profile'),
    (lambda d: d.update(environment={"kind": "map"}), "environment: map must be"),
    (lambda d: d["materials"]["Glow"].update(colour=1), 'no field "colour"'),
    (lambda d: d["materials"]["Glow"].update(color=[1, "red", 0]), "color must be 3 numbers"),
    (lambda d: d["objects"]["Sign"].update(matrix=IDENTITY[:12]), "matrix must be 16"),
    (lambda d: piece(d).update(material="Oak"), 'objects "Sign": material'),
    (lambda d: piece(d).update(mesh="../scene.bounce"), "64 hexadecimal"),
    (lambda d: piece(d).update(mesh="0" * 64), "is missing"),
    (lambda d: piece(d).update(mesh=d.part(square()[:-4])), "by its header"),
    (lambda d: piece(d).update(mesh=d.part(struct.pack("<4s3I", b"MESH", 2**32 - 1, 9, 0))),
     "by its header"),
    (lambda d: piece(d).update(mesh=d.part(square()[:-24] + bytes([9] * 24))), "no triangles"),
    (lambda d: piece(d).update(instances=d.part(bytes(65))), "matrices of 16"),
    (lambda d: d.parts.update({piece(d)["mesh"]: square(2)}), "does not have that hash"),
])
def test_a_bad_document_is_refused_with_the_place_and_the_cause(tmp_path, spoil, words):
    document = Document()
    spoil(document)
    assert words in refusal(document.save(tmp_path))


def test_limits_hold_for_documents(tmp_path):
    path = full_document().save(tmp_path)
    assert "limit" in refusal(path, "--max-instances", 4)
    assert "limit" in refusal(path, "--max-triangles", 3)


def shown(serve, **options):
    server = serve("--workers", 0, **options)
    revision = Document().send(server)["revision"]
    server.api("PUT", "scene", {"name": "sign.bounce"})
    server.api("PATCH", "settings", {"width": 32, "height": 32, "target_spp": 2, "gather": "off"})
    return server, revision


def middle(server):
    server.wait_converged()
    return server.picture()[16, 16].tolist()


def glow(nits):
    return {"materials": {"Glow": {"emission": [nits] * 3}}}


def test_a_part_must_have_its_hash(serve):
    server, data = serve("--workers", 0), square()
    name, other = hash_of(data), hash_of(b"other")
    assert server.request("PUT", f"/api/v1/parts/{other}", data).status == 400
    assert server.request("PUT", "/api/v1/parts/..", data).status in (400, 404)
    assert server.request("POST", "/api/v1/parts", {"parts": ["../bounce.json"]}).status == 400
    answer = server.request("PUT", "/api/v1/scenes/sign.bounce", Document())
    assert answer.status == 422 and name in answer.json()["error"]
    server.api("PUT", f"parts/{name}", data)
    assert server.api("POST", "parts", {"parts": [name, other]}) == {"missing": [other]}


def test_patches_take_one_revision_and_leave_edits_undo_and_camera(serve):
    server, revision = shown(serve)
    assert middle(server) == [30, 20, 10]
    server.api("PUT", "camera", {"position": [0, 0, 2]})
    server.api("PATCH", "edits", {"materials": {"Glow": {"dimmer": 0.5}}})
    for nits in range(1, 13):
        route = f"scenes/sign.bounce/document?revision={revision}"
        stale, revision = route, server.api("PATCH", route, glow(nits))["revision"]
    assert middle(server) == pytest.approx([6] * 3)
    assert server.request("PATCH", f"/api/v1/{stale}", glow(99)).status == 412
    assert server.request("PATCH", "/api/v1/scenes/sign.bounce/document", {"x": 1}).status == 422
    assert server.request("PATCH", "/api/v1/scenes/demo/document", {}).status == 409
    assert server.api("PATCH", "scenes/sign.bounce/document", {})["revision"] == revision
    assert len(server.api("GET", "scenes/sign.bounce/revisions")["revisions"]) == 2
    assert server.api("GET", "camera")["position"] == [0, 0, 2]
    server.api("POST", "edits/undo")
    assert middle(server) == pytest.approx([12] * 3)


def test_a_document_outlasts_its_cache_and_downloads_with_its_parts(serve, tmp_path):
    server, _ = shown(serve)
    server.api("PATCH", "scenes/sign.bounce/document", glow(5))
    server.stop()
    for blob in (server.data / "cache").iterdir():
        if blob.is_file():
            blob.unlink()
    server = serve("--workers", 0)
    assert middle(server) == [5] * 3
    (tmp_path / "sign.zip").write_bytes(server.api("GET", "scenes/sign.bounce"))
    assert Compiled(tmp_path / "sign.zip").materials["Glow"].emission.r == 5


def linear_frame(stream):
    while not stream.readline().startswith(b"--"):
        pass
    headers = http.client.parse_headers(stream)
    width, height = map(int, headers["X-Bounce-Rendered"].split("x"))
    data = zlib.decompress(stream.read(int(headers["Content-Length"])))
    planes = np.frombuffer(data, np.uint8).reshape(height, 4, width).cumsum(2, np.uint8)
    planes = planes.transpose(0, 2, 1).astype(int)
    return int(headers["X-Bounce-Spp"]), planes[:, :, :3] * 2.0 ** (planes[:, :, 3:] - 136)


def test_the_linear_stream_has_the_picture_in_nits_beside_the_jpegs(serve):
    server, _ = shown(serve)
    server.api("PATCH", "scenes/sign.bounce/document",
               {"objects": {"Sign": {"matrix": moved(0.3, 0.2)}}})
    with server.stream() as jpegs:
        wait_for(lambda: jpegs.frame().spp == 2, "the last JPEG", pause_s=0)
        connection, stream = server._open("GET", "/stream.rgbe")
        _, picture = wait_for(lambda: (f := linear_frame(stream))[0] == 2 and f, "the last frame")
        assert jpegs.frame().jpeg.startswith(b"\xff\xd8")
    connection.close()
    assert picture.max() > 0 and picture == pytest.approx(server.picture(), abs=30 / 256)


def test_anyone_gets_the_add_on_and_only_full_access_the_rest(serve, tmp_path):
    (tmp_path / "token").write_text("a-token-of-some-length")
    server = serve("--workers", 0, "--token-file", tmp_path / "token")
    archive = zipfile.ZipFile(io.BytesIO(server.request("GET", "/blender.zip").body))
    manifest = tomllib.loads(archive.read("blender_manifest.toml").decode())
    assert "__init__.py" in archive.namelist() and "network" in manifest["permissions"]
    server.token = "a-token-of-some-length"
    assert manifest["version"] == server.status()["version"]
    server.token = server.api("POST", "share", {})["token"]
    assert server.request("GET", "/stream.rgbe").status == 403
    assert server.request("POST", "/api/v1/parts", {"parts": []}).status == 403
