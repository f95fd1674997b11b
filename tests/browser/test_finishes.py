"""Choosing a finish for a material or for one object, in real Chromium."""

from support import gltf
from support.images import encode_bitmap
from support.programs import wait_for


def test_a_finish_everywhere_and_an_uploaded_map_on_one_twin(visit, tmp_path):
    scene = gltf.Scene()
    paint = scene.add("materials", gltf.matte((0.1, 0.1, 0.8), name="Top"))
    for name, x in ("Left", -1), ("Right", 1):
        scene.quad((x, 0, 0), (1, 0, 0), (0, 2, 0), paint, name=name)
    scene.camera((0, 0, 3), (0, 0, 0), 40)
    scene.lamp("directional", 3, (1, 1, 3), (0, 0, 0))
    (tmp_path / "<b>green.png").write_bytes(encode_bitmap([[(20, 220, 20)]]))
    page = visit(scene.save(tmp_path / "twins.glb")).open()

    def strongest(picture):
        """The channel, on the left and on the right."""
        third = picture.shape[1] // 3
        return [half.mean((0, 1)).argmax() for half in (picture[:, :third], picture[:, -third:])]

    page.press("Materials")
    page.pointer_at(0.75, 0.5).click().perform()
    assert strongest(page.after(lambda: page.press("Oak"))) == [0, 0]
    sample = page.all("//*[@class='sample oak']")[0]
    wait_for(lambda: "blob:" in sample.value_of_css_property("background-image"), "a swatch")
    page.after(lambda: page.type("Size", "0.5 m"))

    page.press("This object only")
    chooser = page.all("//input[@name='color_map']")[0]
    picture = page.after(lambda: chooser.send_keys(str(tmp_path / "<b>green.png")))
    assert strongest(picture) == [0, 1]
    page.wait_for_text("<b>green.png")
    assert page.server.api("GET", "edits")["materials"] == {"Top": {"finish": "oak", "size_m": 0.5}}

    assert strongest(page.after(lambda: page.press("Make it like its twins"))) == [0, 0]
    page.press("Everywhere")
    assert strongest(page.after(lambda: page.press("Original"))) == [2, 2]
