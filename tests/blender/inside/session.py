"""The benchmark's side of Blender. It has the viewport's exporter and link, and no window: drawing
in software would cost more than all that is measured."""

import time

import bpy
from mathutils import Matrix, Vector

import rooms
from tools import add_on, library_name


class Session:
    def __init__(self, scene_path, sky_path):
        bpy.ops.wm.read_homefile(use_empty=True)
        bpy.ops.import_scene.gltf(filepath=scene_path)
        self.scene = scene = bpy.context.scene
        scene.camera = next(each for each in scene.objects if each.type == "CAMERA")
        scene.world = rooms.shade(bpy.data.worlds.new("Sky"), lambda n: n(
            "Background", {"Color": n("TexEnvironment", image=bpy.data.images.load(sky_path))}))
        meshes = sorted((each for each in scene.objects if each.type == "MESH"),
                        key=lambda each: len(each.data.polygons))
        ahead = scene.camera.matrix_world @ Vector((0, 0.5, -2))
        self.moved = {"lamp": rooms.lamp("Bulb", "POINT", 5, ahead, shadow_soft_size=0.05),
                      "object": meshes[len(meshes) * 3 // 4]}
        self.exporter, self.live = add_on("export.exporter").Exporter(), None
        self.export = None
        bpy.context.view_layer.update()

    def _updated(self, scene, depsgraph):
        self.export = self.exporter.export(depsgraph)
        self.live.show(self.export)

    def sync(self):
        """Until the server has imported the scene."""
        depsgraph = bpy.context.evaluated_depsgraph_get()
        while (export := self.exporter.export(depsgraph)).waiting:
            time.sleep(0.05)
        server = add_on("ui.preferences").chosen_server()
        publisher = add_on("net.publisher").publisher_for(server, library_name())
        publisher.publish(add_on("net.client").Client(server), export, lambda text: None)
        self.export = export

    def watch(self, size):
        self.close()
        module, depsgraph = add_on("net.live"), bpy.context.evaluated_depsgraph_get()
        self.live = module.Live(add_on("ui.preferences").chosen_server(), library_name())
        self.live.show(self.export)
        camera = add_on("export.camera").of_object(self.scene.camera, depsgraph, 1)
        self.live.look(module.View(camera, {"width": size[0], "height": size[1]}, 0))
        bpy.app.handlers.depsgraph_update_post.append(self._updated)
        self._await_frame(0)

    def _await_frame(self, after_epoch):
        deadline_s = time.monotonic() + 300
        while not (self.live.frame and self.live.frame.epoch > after_epoch):
            assert time.monotonic() < deadline_s, self.live.problem
            time.sleep(0.001)

    def move(self, what):
        """The seconds until a frame shows it."""
        epoch, start_s = self.live.frame.epoch, time.monotonic()
        self.moved[what].location.x += 0.01
        bpy.context.view_layer.update()
        self._await_frame(epoch)
        return time.monotonic() - start_s

    def close(self):
        if self.live:
            bpy.app.handlers.depsgraph_update_post.remove(self._updated)
            self.live.close().join()
        self.live = None

    def prepare_render(self, size):
        """Cycles keeps its default short cuts, but for the clamp, which loses light."""
        render, cycles = self.scene.render, self.scene.cycles
        render.resolution_x, render.resolution_y = size
        cycles.use_denoising = cycles.use_adaptive_sampling = False
        cycles.sample_clamp_indirect, cycles.pixel_filter_type = 0, "BOX"

    def reshape(self):
        """Changes every mesh, by too little to be seen."""
        for mesh in bpy.data.meshes:
            mesh.transform(Matrix.Translation([1e-5] * 3))
