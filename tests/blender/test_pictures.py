"""F12 against Cycles."""

import numpy as np
import pytest

CELL_PX = 16


def regions(picture):
    height, width, _ = picture.shape
    cells = picture[:, :, :3].reshape(height // CELL_PX, CELL_PX, width // CELL_PX, CELL_PX, 3)
    return cells.mean(axis=(1, 3, 4))


def assert_agree(ours, theirs):
    means = [picture[:, :, :3].mean(axis=(0, 1)) for picture in (ours, theirs)]
    assert means[0] == pytest.approx(means[1], rel=0.03)
    ratios = regions(ours) / regions(theirs)
    assert np.mean(abs(ratios - 1) <= 0.08) >= 0.9, ratios.round(2)


@pytest.mark.parametrize("room, noted", [
    ("lamps", set()), ("materials", {"Marble", "Inverted"}), ("shapes", {"World"}),
    ("tricks", {"Softbox", "Tiles", "Grouped"}),
])
def test_a_room_agrees_with_cycles(blender, tmp_path, room, noted):
    blender(f"rooms.{room}({str(tmp_path)!r})")
    assert_agree(blender.render("BOUNCE", 64)["Image"], blender.render("CYCLES", 48)["Image"])
    assert set(blender("report().notes")) == noted


@pytest.mark.parametrize("change", [
    "scene.unit_settings.scale_length = 0.01; lens.shift_x = 0.2; lens.sensor_fit = 'VERTICAL'",
    "lens.type = 'ORTHO'; lens.ortho_scale = 3; lens.shift_y = 0.1; lens.clip_start = 3.6",
    "render.use_border = True; render.border_min_x = 0.3; render.border_max_y = 0.8",
    "render.pixel_aspect_y = 2; render.resolution_percentage = 150",
    "lens.type = 'PANO'; lens.panorama_type = 'EQUIRECTANGULAR'; render.resolution_x = 96;"
    "scene.camera.rotation_euler = 1.5708, 0, 0.4",
])
def test_passes_reach_the_compositor_as_in_cycles(blender, change):
    blender(f"""
        scene = rooms.plain()
        lens, render, layer = scene.camera.data, scene.render, scene.view_layers[0]
        bpy.data.objects.remove(bpy.data.objects["Left"])
        for material in bpy.data.materials:  # Bounce's albedo includes the highlight's.
            material.node_tree.nodes[-1].inputs["Specular IOR Level"].default_value = 0
        render.film_transparent = layer.use_pass_z = layer.use_pass_position = True
        layer.use_pass_normal = layer.use_pass_diffuse_color = True
        {change}""")
    tolerances = {"Depth": 0.1, "Position": 0.1, "Normal": 0.1, "DiffCol": 0.02, "Alpha": 0.1}
    ours, theirs = (blender.render(engine, 4, tuple(tolerances)) for engine in ("BOUNCE", "CYCLES"))
    for name, tolerance in tolerances.items():
        differences = abs(ours[name] - theirs[name])[:, :, :3].max(axis=2)
        assert np.mean(differences < tolerance) > 0.85, name


def test_direct_and_indirect_light_add_up(blender):
    blender("""
        layer = rooms.plain().view_layers[0]
        layer.bounce.use_pass_direct = layer.bounce.use_pass_indirect = True""")
    passes = "Image", "Direct", "Indirect"
    pictures = blender.render(passes=passes)
    whole, direct, indirect = (pictures[name][:, :, :3] for name in passes)
    assert indirect.mean() > 0.2 * whole.mean() and direct.mean() > 0.2 * whole.mean()
    assert direct + indirect == pytest.approx(whole, rel=1e-3, abs=1e-5)


def test_an_empty_scene_shows_its_world(blender):
    blender("rooms.empty(size=(8, 8)).world.color = 0.2, 0.4, 3")
    assert blender.render()["Image"][4, 4] == pytest.approx([0.2, 0.4, 3, 1], rel=0.01)
