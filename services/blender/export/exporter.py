"""Walks the evaluated scene. What Blender has not marked as changed is not read again."""

import contextlib
from collections.abc import Hashable
from dataclasses import dataclass, field, replace

import bpy
import numpy as np

from ..bake.baker import Baker
from ..base.parts import Entry, Export, Json
from ..base.units import to_bounce
from ..shading.images import Pictures
from . import camera
from .context import Context
from .lamp import Lamp
from .material import Material, Wearer
from .mesh import SPECK, Geometries, Geometry, Layout, MeshReader
from .objects import Objects, Piece, Placed
from .world import World

DOCUMENT_FORMAT = 1
_UNSUPPORTED_TYPES = {"CURVES": "Hair", "POINTCLOUD": "A point cloud", "VOLUME": "A volume",
                      "GPENCIL": "Grease Pencil", "GREASEPENCIL": "Grease Pencil"}


def metres_per_unit(scene: bpy.types.Scene) -> float:
    return scene.unit_settings.scale_length if scene.unit_settings.system != "NONE" else 1.0


def _unused_name(name: str, taken: dict[str, Entry]) -> str:
    """The name, or else that with a number after it."""
    unused, number = name, len(taken)
    while unused in taken:
        unused, number = f"{name} ({number})", number + 1
    return unused


@dataclass
class _Round:
    """What one walk has found so far."""

    context: Context
    override: bpy.types.Material | None
    objects: dict[str, Placed] = field(default_factory=dict)
    materials: dict[str, Entry] = field(default_factory=dict)
    lamps: dict[str, Entry] = field(default_factory=dict)
    notes: dict[str, list[str]] = field(default_factory=dict)
    pieces: dict[Hashable, list[Piece]] = field(default_factory=dict)
    variants: dict[Hashable, tuple[str, Layout]] = field(default_factory=dict)


class Exporter:
    """Threads: the one on which Blender hands over the depsgraph."""

    def __init__(self) -> None:
        self.baker = Baker()
        self._context = Context(Pictures(), self.baker, 0, 0)
        self._geometries, self._objects = Geometries(), Objects()
        self._materials: dict[str, Material] = {}
        self._lamps: dict[str, Lamp] = {}
        self._world: tuple[str, World] | None = None

    def close(self) -> None:
        self.baker.close()

    def export(self, depsgraph: bpy.types.Depsgraph,
               space: bpy.types.SpaceView3D | None = None, afresh: bool = False) -> Export:
        """`space` is a viewport whose local view and collections hide objects too. `afresh` is for
        a caller that has not been there for each of the depsgraph's updates."""
        if afresh:
            self._geometries = Geometries()
            self._context = replace(self._context, pictures=Pictures(), metres=0)
        self._forget_changes(depsgraph)
        found = _Round(self._context, depsgraph.view_layer_eval.material_override)
        for instance in depsgraph.object_instances:
            owner = instance.parent if instance.is_instance else instance.object
            if instance.show_self and (not space or owner.visible_in_viewport_get(space)):
                self._visit(instance, owner, found)
        if not any(placed.pieces for placed in found.objects.values()):
            found.materials["Nothing"] = Entry({"alpha": 0})  # The server takes no empty scene.
            found.objects["Nothing"] = Placed(np.identity(4))
            found.objects["Nothing"].pieces[SPECK, "Nothing"] = [np.identity(4)]
        return self._assemble(depsgraph, found)

    def _forget_changes(self, depsgraph: bpy.types.Depsgraph) -> None:
        scene = depsgraph.scene
        context = replace(self._context, metres=metres_per_unit(scene),
                          bake_size=int(scene.bounce.bake_size))
        all_nodes, reshaped, changed = context != self._context, set(), set()
        self._context = context
        for update in depsgraph.updates:
            data = update.id
            if isinstance(data, bpy.types.Object) and update.is_updated_geometry:
                reshaped.add(data.original.session_uid)
            elif isinstance(data, (bpy.types.Material, bpy.types.Light, bpy.types.World)):
                changed.add(data.name_full)
            elif isinstance(data, bpy.types.Image):
                context.pictures.forget(data)
                all_nodes = True

        def is_current(name: str, entry: Entry) -> bool:
            return not (all_nodes or name in changed or entry.waiting)

        self._materials = {k: v for k, v in self._materials.items() if is_current(k, v.entry)}
        self._lamps = {k: v for k, v in self._lamps.items() if is_current(k, v.entry)}
        if self._world and not is_current(self._world[0], self._world[1].entry):
            self._world = None
        self._geometries.begin_round(reshaped)
        self.baker.begin_round()

    def _visit(self, instance: bpy.types.DepsgraphObjectInstance, owner: bpy.types.Object,
               found: _Round) -> None:
        # Curves, text and metaballs come twice: as themselves, and as an instance of their mesh.
        source = instance.object
        if source.type == "LIGHT":
            self._add_lamp(instance, owner, found)
        elif source.type == "MESH":
            name = owner.name_full
            if name not in found.objects:
                found.objects[name] = Placed(np.array(owner.matrix_world, np.float64))
            placed = found.objects[name]
            matrix = np.array(instance.matrix_world) if instance.is_instance else placed.matrix
            for piece in self._pieces(instance, owner, found):
                placed.pieces.setdefault(piece, []).append(matrix)
        elif source.type in _UNSUPPORTED_TYPES:
            found.notes[owner.name_full] = [f"{_UNSUPPORTED_TYPES[source.type]} is not rendered"]

    def _add_lamp(self, instance: bpy.types.DepsgraphObjectInstance, owner: bpy.types.Object,
                  found: _Round) -> None:
        source, light = instance.object, instance.object.data
        if getattr(getattr(light, "cycles", None), "is_portal", False):
            return
        if light.name_full not in self._lamps:
            self._lamps[light.name_full] = Lamp(light, found.context)
        lamp, name = self._lamps[light.name_full], source.name_full
        if instance.is_instance:
            name = f"{owner.name_full}/{name}"
            if name in found.lamps:
                name += " " + ".".join(str(i) for i in instance.persistent_id if i < 2 ** 31 - 1)
        matrix = to_bounce(instance.matrix_world, found.context.metres)
        fields = lamp.placed(matrix, source.visible_camera)
        found.lamps[_unused_name(name, found.lamps)] = replace(lamp.entry, fields=fields)

    def _pieces(self, instance: bpy.types.DepsgraphObjectInstance, owner: bpy.types.Object,
                found: _Round) -> list[Piece]:
        source = instance.object
        address, user = source.data.as_pointer(), source.original.session_uid
        switches = {"hidden_from_camera": not (source.visible_camera and owner.visible_camera),
                    "casts_no_shadow": not (source.visible_shadow and owner.visible_shadow)}
        key = address, user, *switches.values()
        if key in found.pieces:
            return found.pieces[key]
        if source.is_holdout or source.is_shadow_catcher:
            found.notes[source.name_full] = ["Holdouts and shadow catchers are plain surfaces"]
        if not source.visible_diffuse and source.visible_shadow or not source.visible_glossy:
            found.notes[source.name_full] = ["Only camera and shadow visibility are honoured"]
        pieces = found.pieces[key] = []
        with contextlib.closing(MeshReader(source)) as reader:
            geometry, slots = self._geometries.get(address, user, reader), source.material_slots
            for slot in geometry.slots:
                worn = slots[min(max(slot, 0), len(slots) - 1)].material if slots else None
                material = self._material(found.override or worn, found)
                name, layout = self._variant(material, {k: True for k in switches if switches[k]},
                                             instance, geometry, reader, slot, found)
                mesh = geometry.part((slot, layout), lambda: reader.pack(slot, layout))
                pieces.append((mesh, name))
        return pieces

    def _material(self, source: bpy.types.Material | None, found: _Round) -> Material:
        name = source.name_full if source else ""
        if name not in self._materials:
            self._materials[name] = Material(source, found.context)
        return self._materials[name]

    def _variant(self, material: Material, switches: Json,
                 instance: bpy.types.DepsgraphObjectInstance, geometry: Geometry,
                 reader: MeshReader, slot: int, found: _Round) -> tuple[str, Layout]:
        """Enters the material as this object shows it. The first such keeps the plain name."""
        source = instance.object
        key = material, tuple(switches), material.needs_atlas and (source.name_full, geometry, slot)
        if key in found.variants:
            return found.variants[key]
        entry, layout = material.entry, material.layout
        if material.needs_atlas:
            entry, layout = material.worn_by(Wearer(
                source.name, np.array(instance.matrix_world, np.float64), tuple(source.color),
                lambda names: geometry.part((slot, names),
                                            lambda: reader.pack_for_baking(slot, names))))
        name = material.name
        if name in found.materials:
            name = _unused_name(f"{name} ({source.name_full})", found.materials)
        found.materials[name] = replace(entry, fields=entry.fields | switches, notes=[])
        if entry.notes:
            found.notes[material.name] = entry.notes
        found.variants[key] = name, layout
        return name, layout

    def _assemble(self, depsgraph: bpy.types.Depsgraph, found: _Round) -> Export:
        scene, metres = depsgraph.scene_eval, found.context.metres
        world_name = scene.world.name_full if scene.world else ""
        if not self._world or self._world[0] != world_name:
            self._world = world_name, World(scene.world, found.context)
        world = self._world[1]
        if world.sun:
            found.lamps[_unused_name("Sun of the sky", found.lamps)] = Entry(world.sun)
        cameras = sorted((o for o in depsgraph.objects if o.type == "CAMERA"),
                         key=lambda o: not scene.camera or o.name_full != scene.camera.name_full)
        sections = {
            "objects": self._objects.describe(found.objects, metres),
            "materials": found.materials,
            "lamps": found.lamps,
            "cameras": {o.name_full: Entry(camera.for_document(o, depsgraph, metres))
                        for o in cameras},
        }
        document: Json = {"format": DOCUMENT_FORMAT, "environment": world.entry.fields}
        entries = [(world_name, world.entry)]
        for section, named in sections.items():
            document[section] = {name: entry.fields for name, entry in named.items()}
            entries += named.items()
        notes = found.notes | {name: entry.notes for name, entry in entries if entry.notes}
        parts = {part.hash: part for _, entry in entries for part in entry.parts}
        return Export(document, parts, notes, any(entry.waiting for _, entry in entries))
