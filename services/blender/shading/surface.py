"""Any tree of shaders as the layers of one Bounce material."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field

from ..base.parts import Entry
from . import graph, rays
from .graph import BLACK, WHITE, Link, Node, Value

# The reflectance, head on, that `specular_color` multiplies at the default index of 1.5.
_PLAIN_REFLECTANCE = 0.04

_IGNORED_INPUTS = {
    "Subsurface Weight": "Subsurface scattering is drawn as diffuse",
    "Anisotropic": "Anisotropy is ignored",
    "Anisotropy": "Anisotropy is ignored",
    "Thin Film Thickness": "The thin film is ignored",
    "Diffuse Roughness": "Diffuse roughness is ignored",
}


@dataclass
class Surface:
    """`values` has the fields of a document's material, and leaves out those of no concern to it:
    in a mix, these come from the other shader alone."""

    values: dict[str, Value]
    kind: str = ""  # Of the node, until it is mixed.
    normals: dict[str, Link] = field(default_factory=dict)
    solid: bool = False

    @property
    def is_clear(self) -> bool:
        return graph.equals(self.values["alpha"], 0)


def _plain(node: Node, solid: bool = False, **values: Value) -> Surface:
    defaults: dict[str, Value] = {"alpha": 1.0, "emission": BLACK, "metallic": 0.0,
                                  "transmission": 0.0, "diffuse_transmission": 0.0,
                                  "clearcoat": 0.0, "sheen_color": BLACK, "specular": 0.0}
    sockets = {"normal": "Normal", "clearcoat_normal": "Coat Normal"}
    normals = {name: link for name, socket in sockets.items()
               if isinstance(link := node.inputs.get(socket), Link)}
    return Surface(defaults | values, node.kind, normals, solid)


def _black(emission: Value = BLACK) -> Surface:
    return Surface({"alpha": 1.0, "color": BLACK, "specular": 0.0, "emission": emission}, "Black")


def _highlight(node: Node, entry: Entry) -> dict[str, Value]:
    """Cycles scales the reflectance by twice the level, by finding the index that would give it."""
    ior, level, tint = (node.inputs[n] for n in ("IOR", "Specular IOR Level", "Specular Tint"))
    if not isinstance(ior, float):
        entry.note("A varying IOR is taken as 1.5")
        ior = 1.5
    ior = max(ior, 1 / max(ior, 1e-3))
    if isinstance(level, float) and graph.equals(node.inputs["Transmission Weight"], 0):
        root = min(math.sqrt(2 * max(level, 0)) * (ior - 1) / (ior + 1), 0.99)
        return {"ior": (1 + root) / (1 - root), "specular": float(root > 0), "specular_color": tint}
    if graph.equals(node.inputs["Transmission Weight"], 1):
        level = 0.5
    return {"ior": ior, "specular": 1.0,
            "specular_color": graph.multiply(graph.multiply(level, 2.0), tint)}


def _principled(node: Node, entry: Entry) -> Surface:
    i = node.inputs
    if not graph.equals(i["Coat Weight"], 0) and (i["Coat Tint"], i["Coat IOR"]) != (WHITE, 1.5):
        entry.note("The coat is clear, with an IOR of 1.5")
    surface = _plain(
        node, solid=not graph.equals(i["Transmission Weight"], 0), color=i["Base Color"],
        alpha=i["Alpha"], metallic=i["Metallic"], roughness=i["Roughness"],
        transmission=i["Transmission Weight"], clearcoat=i["Coat Weight"],
        sheen_color=graph.multiply(i["Sheen Tint"], i["Sheen Weight"]),
        emission=graph.multiply(i["Emission Color"], i["Emission Strength"]))
    surface.values |= _highlight(node, entry)
    if not graph.equals(i["Coat Weight"], 0):
        surface.values["clearcoat_roughness"] = i["Coat Roughness"]
    if not graph.equals(i["Sheen Weight"], 0):
        surface.values["sheen_roughness"] = i["Sheen Roughness"]
        entry.note("Sheen follows glTF's model")
    return surface


def _glass(node: Node, entry: Entry) -> Surface:
    """This node tints light at both boundaries, where Bounce's colour is for the whole way."""
    color, ior = node.inputs["Color"], node.inputs["IOR"]
    return _plain(node, solid=True, color=graph.multiply(color, color), transmission=1.0,
                  roughness=node.inputs["Roughness"], specular=float(node.kind == "BsdfGlass"),
                  ior=max(ior, 1 / max(ior, 1e-3)) if isinstance(ior, float) else 1.5)


def _transparent(node: Node, entry: Entry) -> Surface:
    color = node.inputs["Color"]
    if graph.equals(color, 1):
        return Surface({"alpha": 0.0}, node.kind)
    return _plain(node, color=color, transmission=1.0, roughness=0.0)


def _metal(node: Node, entry: Entry) -> Surface:
    color = node.inputs.get("Color", node.inputs.get("Base Color"))
    if color is None:
        n, k = node.inputs["IOR"], node.inputs["Extinction"]
        below, above = (graph.add(graph.multiply(x, x), graph.multiply(k, k))
                        for x in (graph.add(n, -1.0), graph.add(n, 1.0)))
        color = graph.divide(below, above)
    return _plain(node, color=color, metallic=1.0, roughness=node.inputs["Roughness"])


def _blend(a: Surface, b: Surface, share: Value) -> Surface:
    alpha = graph.mix(a.values["alpha"], b.values["alpha"], share)
    weight = graph.divide(graph.multiply(b.values["alpha"], share), alpha)
    values = a.values | b.values
    for name in a.values.keys() & b.values.keys():
        values[name] = graph.mix(a.values[name], b.values[name], weight)
    values["alpha"] = alpha
    if "ior" in values and isinstance(values["ior"], Link):
        values["ior"] = a.values["ior"]
    return Surface(values, "", b.normals | a.normals, a.solid or b.solid)


def _varnish(base: Surface, gloss: Surface, share: Value) -> Surface | None:
    """The usual ways of building paint, and a window pane, from a Glossy node and another."""
    shine: dict[str, Value] = {"roughness": gloss.values["roughness"], "specular": 1.0}
    tint, ior = gloss.values["color"], rays.fresnel_ior(share)
    if base.kind == "BsdfTransparent" and ior:
        pane: dict[str, Value] = {"color": base.values.get("color", WHITE), "transmission": 1.0}
        return Surface(_plain(Node("")).values | shine | pane | {"ior": ior, "roughness": 0.0})
    if base.kind != "BsdfDiffuse":
        return None
    if ior:
        shine |= {"ior": ior, "specular_color": tint}
    else:
        # Bounce dims the paint by what the gloss reflects, and Cycles by the whole share.
        share = rays.over_all_angles(share)
        reflected = graph.multiply(share, max(tint) if isinstance(tint, tuple) else 1.0)
        dimming = graph.divide(*(graph.combine("SUBTRACT", 1.0, x) for x in (share, reflected)))
        shine |= {"specular": share, "color": graph.multiply(base.values["color"], dimming),
                  "specular_color": graph.divide(tint, _PLAIN_REFLECTANCE)}
    return Surface(base.values | shine, "", base.normals | gloss.normals)


def _is_glossy(surface: Surface) -> bool:
    return surface.kind in ("BsdfAnisotropic", "BsdfGlossy")


def _mix(node: Node, entry: Entry) -> Surface:
    share = node.inputs["Fac"]
    if isinstance(share, float) and not 0 < share < 1:
        return surface_of(node.inputs.get("Shader" if share <= 0 else "Shader_001"), entry)
    a, b = (surface_of(node.inputs.get(name), entry) for name in ("Shader", "Shader_001"))
    if _is_glossy(b) and (varnished := _varnish(a, b, share)):
        return varnished
    if _is_glossy(a) and (varnished := _varnish(b, a, graph.combine("SUBTRACT", 1.0, share))):
        return varnished
    if not {a.kind, b.kind} & {"Black", "BsdfTransparent", "BsdfTranslucent"}:
        entry.note("Mixed shaders are blended into one")
    return _blend(a, b, share)


def _add(node: Node, entry: Entry) -> Surface:
    a, b = (surface_of(node.inputs.get(name), entry) for name in ("Shader", "Shader_001"))
    for base, glow in (a, b), (b, a):
        if glow.kind == "Black" and not base.is_clear:
            added = graph.divide(glow.values["emission"], base.values["alpha"])
            base.values["emission"] = graph.add(base.values["emission"], added)
            return base
    entry.note("Added shaders are blended into one")
    both = _blend(a, b, 0.5)
    gain = graph.multiply(both.values["alpha"], 2.0) if a.is_clear or b.is_clear else 2.0
    for name in both.values.keys() & {"color", "diffuse_transmission_color"}:
        both.values[name] = graph.multiply(both.values[name], gain)
    both.values["emission"] = graph.multiply(both.values.get("emission", BLACK), 2.0)
    return both


def _diffuse(node: Node, entry: Entry) -> Surface:
    if node.kind != "BsdfDiffuse":
        entry.note(f"The {node.kind.removeprefix('Bsdf')} shader is drawn as diffuse")
    elif not graph.equals(node.inputs["Roughness"], 0):
        entry.note(_IGNORED_INPUTS["Diffuse Roughness"])
    return _plain(node, color=node.inputs.get("Color", (0.8, 0.8, 0.8)))


def _translucent(node: Node, entry: Entry) -> Surface:
    return _plain(node, diffuse_transmission=1.0, diffuse_transmission_color=node.inputs["Color"])


def _emission(node: Node, entry: Entry) -> Surface:
    return _black(graph.multiply(node.inputs["Color"], node.inputs["Strength"]))


_SHADERS: dict[str, Callable[[Node, Entry], Surface]] = {
    "BsdfPrincipled": _principled,
    "BsdfAnisotropic": _metal,
    "BsdfGlossy": _metal,
    "BsdfMetallic": _metal,
    "BsdfGlass": _glass,
    "BsdfRefraction": _glass,
    "BsdfTransparent": _transparent,
    "BsdfTranslucent": _translucent,
    "Emission": _emission,
    "Background": _emission,
    "MixShader": _mix,
    "AddShader": _add,
}


def surface_of(shader: Value | None, entry: Entry) -> Surface:
    """Notes go to the entry. No shader is black, as in Cycles."""
    if not isinstance(shader, Link):
        return _black()
    node = shader.node
    for name, note in _IGNORED_INPUTS.items():
        if not graph.equals(node.inputs.get(name, 0.0), 0):
            entry.note(note)
    return _SHADERS.get(node.kind, _diffuse)(node, entry)


def emission_of(shader: Value | None, ray: dict[str, float], from_behind: bool = False) -> Value:
    """All the light that a shader gives off to such a ray."""
    values = surface_of(shader and rays.seen_by(shader, ray, from_behind), Entry()).values
    return graph.multiply(values.get("emission", BLACK), values["alpha"])
