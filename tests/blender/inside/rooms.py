"""Rooms that between them use all that the add-on converts. Each replaces the scene."""

import math
from pathlib import Path

import bpy
import numpy as np
from mathutils import Vector


def add(name, data, location=(0, 0, 0), rotation=(0, 0, 0), scale=(1, 1, 1), collection=None):
    added = bpy.data.objects.new(name, data)
    added.location, added.scale = location, scale
    added.rotation_euler = [math.radians(angle) for angle in rotation]
    (collection or bpy.context.scene.collection).objects.link(added)
    return added


def node(tree, kind, inputs=None, **settings):
    """An input is a value, a socket, or a node for its first output."""
    added = tree.nodes.new(kind if "Node" in kind else "ShaderNode" + kind)
    for name, value in settings.items():
        setattr(added, name, value)
    for name, value in (inputs or {}).items():
        value = value.outputs[0] if isinstance(value, bpy.types.Node) else value
        if isinstance(value, bpy.types.NodeSocket):
            tree.links.new(value, added.inputs[name])
        else:
            is_color = added.inputs[name].type == "RGBA"
            added.inputs[name].default_value = (*value, 1) if is_color else value
    return added


def shade(owner, build):
    """`build` gets a function like `node`, and returns the shader."""
    owner.use_nodes = True
    tree = owner.node_tree
    shader = build(lambda *arguments, **settings: node(tree, *arguments, **settings))
    tree.links.new(shader.outputs[0], tree.get_output_node("ALL").inputs[0])
    return owner


def material(name, build):
    return shade(bpy.data.materials.new(name), build)


def paint(name, color, **inputs):
    inputs = {key.replace("_", " "): value for key, value in inputs.items()}
    return material(name, lambda n: n("BsdfPrincipled", {"Base Color": color, **inputs}))


def mesh(kind, worn, smooth=False, **options):
    getattr(bpy.ops.mesh, f"primitive_{kind}_add")(**options)
    data = bpy.context.view_layer.objects.active.data
    bpy.data.objects.remove(bpy.context.view_layer.objects.active)
    data.materials.append(worn)
    if smooth:
        data.shade_smooth()
    return data


def box(name, worn, location, size, rotation=(0, 0, 0), **options):
    return add(name, mesh("cube", worn, size=1), location, rotation, size, **options)


def ball(name, worn, location, radius=0.35):
    return add(name, mesh("uv_sphere", worn, smooth=True, radius=radius), location)


def lamp(name, kind, watts, location, rotation=(0, 0, 0), scale=(1, 1, 1), **settings):
    data = bpy.data.lights.new(name, kind)
    data.energy = watts
    for key, value in settings.items():
        setattr(data, key, value)
    return add(name, data, location, rotation, scale)


def image(name, function, folder=None, size=(64, 64), hdr=False, data=False):
    """`function` gives RGBA for arrays of u and v. With a folder it is a file there."""
    made = bpy.data.images.new(name, *size, alpha=True, float_buffer=hdr, is_data=data)
    u, v = np.meshgrid(*((np.arange(side) + 0.5) / side for side in size))
    channels = np.broadcast_arrays(u, *function(u, v))[1:]
    made.pixels.foreach_set(np.stack(channels, axis=2).astype(np.float32).ravel())
    if not folder:
        return made
    made.file_format = "OPEN_EXR" if hdr else "PNG"
    made.save(filepath=(path := str(Path(folder, name + (".exr" if hdr else ".png")))))
    bpy.data.images.remove(made)
    loaded = bpy.data.images.load(path)
    loaded.colorspace_settings.is_data = data
    return loaded


def empty(location=(0.3, -2.8, 1.4), target=(0, 2, 1.0), size=(160, 96)):
    """With a camera, a black world, and Cycles without its biased short cuts."""
    bpy.ops.wm.read_homefile(use_empty=True)
    scene = bpy.context.scene
    scene.render.resolution_x, scene.render.resolution_y = size
    scene.camera = add("Camera", bpy.data.cameras.new("Camera"), location)
    aim = Vector(target) - Vector(location)
    scene.camera.rotation_euler = aim.to_track_quat("-Z", "Y").to_euler()
    scene.camera.data.lens = 22
    scene.world = bpy.data.worlds.new("World")
    scene.world.color = 0, 0, 0
    cycles = scene.cycles
    cycles.use_denoising = cycles.use_adaptive_sampling = False
    cycles.sample_clamp_indirect = cycles.blur_glossy = 0
    cycles.max_bounces = cycles.diffuse_bounces = cycles.glossy_bounces = 5
    cycles.pixel_filter_type = "BOX"
    scene.bounce.gather, scene.bounce.bake_size = "off", "512"
    return scene


def walls(floor=None, back=None, window=False):
    """5 m wide, 6 m deep and 2.8 m high. The window is most of the left wall."""
    white = paint("White", (0.6, 0.6, 0.57), Roughness=0.8)
    box("Floor", floor or paint("Floor", (0.35, 0.25, 0.15)), (0, 0, -0.05), (5, 6, 0.1))
    box("Ceiling", white, (0, 0, 2.85), (5, 6, 0.1))
    box("Back", back or white, (0, 3.05, 1.4), (5, 0.1, 2.8))
    box("Front", white, (0, -3.05, 1.4), (5, 0.1, 2.8))
    box("Right", paint("Green", (0.2, 0.45, 0.25)), (2.55, 0, 1.4), (0.1, 6, 2.8))
    height = 0.5 if window else 2.8
    box("Left", white, (-2.55, 0, height / 2), (0.1, 6, height))


def plain():
    scene = empty(size=(64, 48))
    walls()
    ball("Ball", paint("Red", (0.7, 0.1, 0.1)), (0, 1, 0.5), 0.5)
    lamp("Bulb", "POINT", 150, (-1, 0, 2.2), shadow_soft_size=0.1)
    return scene


def ies_text():
    """Of a fitting that throws its light to one side, and differently to left and right."""
    angles, planes = np.arange(0, 91, 10), np.arange(0, 361, 45)
    lean = 1 + 0.9 * np.outer(np.cos(np.radians(planes - 50)), np.sin(np.radians(angles)) ** 0.5)
    rows = [angles, planes, *(600 * lean * np.cos(np.radians(angles)) ** 0.7).round(1)]
    head = f"IESNA:LM-63-2002\nTILT=NONE\n1 -1 1 {len(angles)} {len(planes)} 1 2 0 0 0\n1 1 9\n"
    return head + "".join(" ".join(map(str, row)) + "\n" for row in rows)


def lamps(folder):
    """Each lamp has a wall or a piece of the floor to itself. A unit is half a metre."""
    scene = empty()
    scene.unit_settings.scale_length = 0.5
    scene.camera.data.shift_x, scene.camera.data.shift_y = 0.08, -0.05
    walls()
    lamp("Bulb", "POINT", 12, (-2, 2.4, 2.2), color=(1, 0.6, 0.3), shadow_soft_size=0.15)
    lamp("Spot", "SPOT", 160, (1, 1, 2.6), (50, 0, 0), spot_size=0.9, spot_blend=0.6,
         shadow_soft_size=0.05)
    lamp("Panel", "AREA", 12, (1.7, 0.5, 1.2), (0, -90, 0), (1, 2, 1), shape="RECTANGLE",
         size=0.2, size_y=0.7)
    lamp("Ring", "AREA", 10, (-1.6, 0.8, 1.5), (0, 60, 0), shape="ELLIPSE", size=0.3, size_y=0.6)
    lamp("Grid", "AREA", 8, (-0.8, 1.6, 1.5), (180, 0, 0), size=0.4, spread=1.2)
    text = bpy.data.texts.new("Fitting")
    text.from_string(ies_text())
    fitting = lamp("Fitting", "POINT", 0.8, (0, 1.2, 0.9), (0, 0, 20), shadow_soft_size=0.02)
    shade(fitting.data, lambda n: n("Emission", {"Color": n("Blackbody", {0: 3000}),
                                                 "Strength": n("TexIES", ies=text)}))
    glow = material("Glow", lambda n: n("Emission", {"Color": (0.3, 0.5, 1), "Strength": 6}))
    add("Sign", mesh("plane", glow, size=0.6), (-1, 2.8, 0.6), (90, 0, 0))
    return scene


def materials(folder):
    """Under a map with a bright side, and a sun."""
    scene = empty()
    stripes = image("stripes", lambda u, v: (0.3 + 0.6 * (u > 0.5), 0.2 + 0.6 * v, 0.3, 1), folder)
    rough = image("rough", lambda u, v: (*[0.3 + 0.5 * u] * 3, 1), folder, data=True)
    tilt = image("tilt", lambda u, v: (0.5 + 0.1 * (u > 0.5), 0.5 - 0.1 * (v > 0.5), 0.98, 1),
                 folder, data=True)
    leaves = image("leaves", lambda u, v: (0.9, 0.5, 0.1, (u + v) % 0.5 > 0.25))

    def floor(n):
        mapped = n("Mapping", {"Vector": n("TexCoord").outputs["UV"], "Scale": (5, 7, 1),
                               "Rotation": (0, 0, 0.4), "Location": (0.2, 0.1, 0)})
        color, roughness, normal = (n("TexImage", {"Vector": mapped}, image=each)
                                    for each in (stripes, rough, tilt))
        return n("BsdfPrincipled", {"Base Color": color, "Roughness": roughness,
                                    "Normal": n("NormalMap", {"Color": normal})})

    def marble(n):
        noise = n("TexNoise", {"Vector": n("TexCoord").outputs["Object"], "Scale": 3})
        ramp = n("ValToRGB", {"Fac": noise})
        for stop, position, color in zip(ramp.color_ramp.elements, (0.4, 0.6),
                                         ((0.1, 0.15, 0.5, 1), (0.8, 0.7, 0.6, 1))):
            stop.position, stop.color = position, color
        return n("BsdfPrincipled", {"Base Color": ramp, "Roughness": 0.6})

    def cut_out(n):
        texture = n("TexImage", image=leaves)
        return n("BsdfPrincipled", {"Base Color": texture, "Alpha": texture.outputs["Alpha"]})

    walls(material("Floor", floor), material("Marble", marble), window=True)
    add("Rug", mesh("plane", bpy.data.materials["Floor"]), (1, -0.2, 0.01), scale=(0.8, 0.5, 0.5))
    worn = {
        "Diffuse": lambda n: n("BsdfDiffuse", {"Color": (0.7, 0.2, 0.1)}),
        "Glossy": lambda n: n("BsdfAnisotropic", {"Color": (0.9, 0.7, 0.3), "Roughness": 0.35}),
        "Glass": lambda n: n("BsdfGlass", {"Color": (0.8, 0.95, 0.9), "Roughness": 0}),
        "Varnish": lambda n: n("MixShader", {0: 0.2, 1: n("BsdfDiffuse", {0: (0.1, 0.2, 0.6)}),
                                             2: n("BsdfAnisotropic", {"Roughness": 0.3})}),
        "Coated": lambda n: n("BsdfPrincipled", {"Base Color": (0.5, 0.1, 0.4), "Metallic": 0.5,
                                                 "Coat Weight": 1, "Coat Roughness": 0.2}),
    }
    for index, (name, build) in enumerate(worn.items()):
        ball(name, material(name, build), (-1.7 + 0.85 * index, 1.2, 0.36))
    panels = {
        "Leaves": cut_out,
        "Veil": lambda n: n("MixShader", {0: 0.6, 1: n("BsdfTransparent"), 2: n("BsdfDiffuse")}),
        "Filter": lambda n: n("BsdfTransparent", {"Color": (0.9, 0.5, 0.5)}),
        "Inverted": lambda n: n("BsdfDiffuse", {0: n("Invert", {1: n("TexImage", image=stripes)})}),
    }
    for index, (name, build) in enumerate(panels.items()):
        add(name, mesh("plane", material(name, build), size=0.9), (-1.6 + 1.1 * index, 2, 1.7),
            (90, 0, -15))
    sky = image("sky", lambda u, v: (0.5 + 5 * (u < 0.2), 1 + v, 1 + 4 * (u > 0.85), 1), folder,
                (64, 32), hdr=True)
    shade(scene.world, lambda n: n("Background", {"Strength": 0.7, "Color": n(
        "TexEnvironment", {0: n("Mapping", {0: n("TexCoord"), "Rotation": (0, 0, 0.5)})},
        image=sky)}))
    lamp("Sun", "SUN", 2, (0, 0, 5), (0, -60, 25), angle=0.1)
    return scene


def scatter(target, source):
    """Geometry nodes that put the source on each of the target's vertices."""
    tree = bpy.data.node_groups.new("Scatter", "GeometryNodeTree")
    for side in "INPUT", "OUTPUT":
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    shown = node(tree, "GeometryNodeObjectInfo", {"Object": source}).outputs["Geometry"]
    placed = node(tree, "GeometryNodeInstanceOnPoints",
                  {"Points": node(tree, "NodeGroupInput"), "Instance": shown})
    node(tree, "NodeGroupOutput", {0: placed})
    target.modifiers.new("Scatter", "NODES").node_group = tree


def shapes(folder):
    """Under a sky with its sun, through a lens that blurs and clips."""
    scene = empty()
    lens = scene.camera.data
    lens.clip_start, lens.dof.use_dof = 0.8, True
    lens.dof.focus_distance, lens.dof.aperture_fstop = 2, 0.2
    walls(window=True)
    red, blue = paint("Red", (0.7, 0.1, 0.1)), paint("Blue", (0.1, 0.2, 0.7))
    box("Clipped", red, (0.27, -2.3, 1.35), (0.2, 0.1, 0.2))
    box("Hidden", blue, (0, 0, 1), (2, 0.1, 2)).hide_render = True

    row = box("Row", red, (-1.8, 2.5, 2.2), (0.4, 0.4, 0.4))
    row.data.materials.append(blue)
    row.data.polygons[3].material_index = 1
    array = row.modifiers.new("Array", "ARRAY")
    array.count, array.relative_offset_displace = 6, (1.7, 0, 0)
    row.modifiers.new("Smooth", "SUBSURF")

    words = bpy.data.curves.new("Words", "FONT")
    words.body, words.extrude, words.offset = "Bounce", 0.05, 0.02
    words.materials.append(blue)
    add("Words", words, (-1.5, 2.8, 1.1), (90, 0, 0))
    bpy.ops.curve.primitive_bezier_circle_add(radius=0.5, location=(2, 1, 1), rotation=(0, 1, 0))
    bpy.context.view_layer.objects.active.data.bevel_depth = 0.12
    bpy.context.view_layer.objects.active.data.materials.append(red)

    stool = bpy.data.collections.new("Stool")
    box("Seat", red, (0, 0, 0.5), (0.6, 0.6, 0.15), collection=stool)
    box("Leg", blue, (0, 0, 0.25), (0.2, 0.2, 0.5), collection=stool)
    for index in range(3):
        placed = add(f"Stool {index}", None, (index - 1.2, 1.6, 0), (0, 0, 25 * index))
        placed.instance_type, placed.instance_collection = "COLLECTION", stool

    pebble = ball("Pebble", paint("Yellow", (0.8, 0.7, 0.1)), (0, 0, -5), 0.1)
    pebble.hide_render = True
    grid = mesh("grid", red, size=1.4, x_subdivisions=4, y_subdivisions=4)
    scatter(add("Pebbles", grid, (0.8, 0.3, 0.1)), pebble)
    shade(scene.world, lambda n: n("Background", {"Strength": 0.06, "Color": n(
        "TexSky", sun_elevation=0.55, sun_rotation=-1.9, sun_size=0.06)}))
    return scene


def tricks(folder):
    """What people build interiors with: unseen emitters, groups, painted meshes and a portal."""
    scene = empty()
    group = bpy.data.node_groups.new("Tint", "ShaderNodeTree")
    group.interface.new_socket("Color", socket_type="NodeSocketColor")
    group.interface.new_socket("Shader", in_out="OUTPUT", socket_type="NodeSocketShader")
    curve = node(group, "RGBCurve", {"Color": node(group, "NodeGroupInput")})
    curve.mapping.curves[3].points.new(0.3, 0.6)
    muted = node(group, "Invert", {"Color": node(group, "NodeReroute", {0: curve})}, mute=True)
    node(group, "NodeGroupOutput", {0: node(group, "BsdfDiffuse", {"Color": muted})})
    grouped = material("Grouped", lambda n: n("Group", {0: n("TexGradient")}, node_tree=group))

    def tiles(n):
        bricks = n("TexBrick", {"Vector": n("NewGeometry"), "Scale": 0.5,
                                "Color1": (0.7, 0.6, 0.3), "Color2": (0.2, 0.3, 0.6)})
        bump = n("Bump", {"Height": n("TexNoise"), "Distance": 0.02})
        return n("BsdfPrincipled", {"Base Color": bricks, "Normal": bump})

    walls(material("Tiles", tiles), grouped, window=True)
    softbox = material("Softbox", lambda n: n("MixShader", {
        0: n("LightPath"), 1: n("Emission", {"Strength": 5}), 2: n("BsdfTransparent")}))
    add("Softbox", mesh("plane", softbox), (0.9, 0, 1.6), (70, 0, 0), (0.4, 0.4, 1))
    glow = material("Glow", lambda n: n("Emission", {"Color": (1, 0.5, 0.2), "Strength": 8}))
    ball("Unseen", glow, (-1, 1.5, 1.9), 0.2).visible_camera = False
    curtain = material("Curtain", lambda n: n("MixShader", {
        0: 0.5, 1: n("BsdfDiffuse"), 2: n("BsdfTranslucent", {"Color": (0.9, 0.6, 0.4)})}))
    add("Curtain", mesh("plane", curtain), (-2.3, 2, 1.6), (0, 90, 0))

    painted = box("Painted", material("Painted", lambda n: n("BsdfDiffuse", {0: n("VertexColor")})),
                  (-0.8, 1, 0.5), (-1, 1, 1), (0, 0, 30))
    colors = painted.data.color_attributes.new("Paint", "FLOAT_COLOR", "POINT")
    painted.data.color_attributes.render_color_index = 0
    for item, vertex in zip(colors.data, painted.data.vertices):
        item.color = *(vertex.co * 0.8 + Vector((0.5,) * 3)), 1
    box("Bare", None, (1.6, 1.5, 0.4), (0.8, 0.8, 0.8))
    lamp("Portal", "AREA", 500, (-2.6, 0, 1.6), (0, -90, 0), (2.4, 6, 1)).data.cycles.is_portal = 1
    shade(scene.world, lambda n: n("Background", {"Color": (0.5, 0.7, 1), "Strength": 0.8}))
    return scene
