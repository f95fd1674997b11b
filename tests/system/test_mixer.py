"""Groups of lights, which are mixed after they are traced."""

import numpy as np
import pytest

from support import gltf
from support.images import decode_pfm
from support.measuring import DARK
from support.programs import wait_for

SMALL = {"width": 48, "height": 32, "target_spp": 32, "quality": "final", "gather": "off"}


def lit_in_three_groups(serve, tmp_path):
    scene = gltf.Scene()
    scene.quad((0, 0, 0), (0, 0, 3), (3, 0, 0), gltf.matte())
    scene.box((-1.5, 0, -1), (-1, 1, 0), gltf.matte((0.5, 0.5, 0.5), (30, 30, 30), name="Glow"))
    scene.lamp("point", 50, (0, 1, -1), name="Bulb")
    scene.camera((0, 2, 3), (0, 0, 0), 60)
    server = serve(scene.save(tmp_path / "yard.glb"))
    server.api("PATCH", "settings", SMALL)
    disc = {"type": "disc", "position": [1, 1, 0], "lumens": 100, "group": "Desk"}
    edits = {"environment": {"kind": "overcast", "lux": 20}, "lamps": {"Disc": disc}}
    server.api("PUT", "edits", edits | {"materials": {"Glow": {"group": "Desk"}}})
    return server


def picture_after(server, patch):
    server.api("PATCH", "edits", patch)
    server.wait_converged()
    return server.picture()


def test_a_group_is_mixed_anew_without_a_new_render(serve, tmp_path):
    server = lit_in_three_groups(serve, tmp_path)
    names = [group["name"] for group in server.api("GET", "lighting")["groups"]]
    assert names == ["lamps", "environment", "Desk"]
    whole = picture_after(server, {})
    epoch = server.status()["epoch"]
    alone = [
        picture_after(server, {"groups": {each: {"on": each == name} for each in names}})
        for name in names
    ]
    assert min(each.mean() for each in alone) > 0.05 * whole.mean()
    assert sum(alone) == pytest.approx(whole, rel=1e-4)
    mix = {"lamps": {"on": True, "dimmer": 3}, "Desk": {"dimmer": 0.5, "kelvin": 2700}}
    mixed = picture_after(server, {"groups": mix})
    assert server.status()["epoch"] == epoch

    still = server.api("POST", "stills", {"width": 48, "height": 32, "spp": 32, "gather": "off"})
    by_hand = {
        "groups": None,
        "gains": {"environment": 0, "lamps": 3},
        "lamps": {"Disc": {"dimmer": 0.5, "kelvin": 2700}},
        "materials": {"Glow": {"dimmer": 0.5, "emission_kelvin": 2700}},
    }
    rendered = picture_after(server, by_hand)
    assert mixed.mean((0, 1)) == pytest.approx(rendered.mean((0, 1)), rel=0.02)
    route = f"stills/{still['id']}"
    wait_for(lambda: server.api("GET", route)["state"] == "done", "the still")
    kept = decode_pfm(server.api("GET", f"{route}/image.pfm"))
    assert kept.mean((0, 1)) == pytest.approx(rendered.mean((0, 1)), rel=0.02)


def test_eight_groups_are_the_limit_but_the_files_own_lights_are_never_lost(serve, tmp_path):
    server = lit_in_three_groups(serve, tmp_path)

    def lamps(count):
        lamp = {"type": "point", "position": [0, 1, 0], "lumens": 100}
        return {"lamps": {f"L{i}": lamp | {"group": f"G{i}"} for i in range(count)}} | DARK

    refusal = server.request("PUT", "/api/v1/edits", lamps(9))
    assert refusal.status == 400 and "8 groups" in refusal.json()["error"]
    server.api("PATCH", "settings", {"target_spp": 256})
    server.api("PUT", "edits", lamps(8))
    names = [group["name"] for group in server.api("GET", "lighting")["groups"]]
    off = {name: {"on": False} for name in names}
    means = [
        picture_after(server, {"groups": off | {name: {"on": True}}}).mean()
        for name in ("G0", "G7")
    ]
    assert len(names) == 9 and means[0] > 0 and np.isclose(*means, rtol=0.03)
