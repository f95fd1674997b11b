#include "services/importer/formats.h"

#include <stdlib.h>
#include <string.h>

#include "services/importer/assimp/readers.h"
#include "services/importer/gltf/gltf.h"
#include "services/importer/input/path.h"
#include "shared/base/memory.h"

#define READABLE "glTF (.glb, .gltf), OBJ, FBX, DAE, PLY and STL, and a zip that holds one"
#define FROM_BLENDER                                                                               \
    "this is Blender's own format; in Blender choose File > Export > glTF 2.0, tick Cameras and "  \
    "Punctual Lights under Include, and open the .glb"
#define FROM_SKETCHUP                                                                              \
    "this is SketchUp's own format; in SketchUp choose File > Export > 3D Model, and export a "    \
    ".glb, or a .dae or .obj zipped with its textures"
#define FROM_MAX                                                                                   \
    "this is 3ds Max's own format; in 3ds Max choose File > Export, and export glTF, or FBX "      \
    "with Embed Media ticked"
#define IS_A_MAP "this is an environment map, not a scene; choose it as a scene's environment"

typedef struct {
    const char *extension, *name;
    bool (*read)(bn_raw_scene *raw, const bn_blob *file, bn_error *err);
    const char *advice; /* Instead of a reader. */
} file_format;

/* Of several files in a zip, the one whose format comes first here is the scene. */
static const file_format FORMATS[] = {
    {"glb", "glTF", bn_gltf_read},    {"gltf", "glTF", bn_gltf_read},
    {"fbx", "FBX", bn_fbx_read},      {"dae", "DAE", bn_dae_read},
    {"obj", "OBJ", bn_obj_read},      {"ply", "PLY", bn_ply_read},
    {"stl", "STL", bn_stl_read},      {"blend", .advice = FROM_BLENDER},
    {"skp", .advice = FROM_SKETCHUP}, {"max", .advice = FROM_MAX},
    {"hdr", .advice = IS_A_MAP},      {"exr", .advice = IS_A_MAP},
};

static const file_format *format_named(const char *path) {
    for (size_t i = 0; i < BN_COUNT(FORMATS); i++)
        if (strcasecmp(bn_path_extension(path), FORMATS[i].extension) == 0) return &FORMATS[i];
    return NULL;
}

static const file_format *format_of(const char *name, const bn_blob *file) {
    bool glb = file->size >= 4 && memcmp(file->data, "glTF", 4) == 0;
    return glb ? &FORMATS[0] : format_named(name);
}

static bool is_better_scene(const char *path, const char *other) {
    const file_format *format = format_named(path), *other_format = format_named(other);
    if (format != other_format) return format < other_format;
    int deeper = bn_path_depth(path) - bn_path_depth(other);
    return deeper ? deeper < 0 : strcmp(path, other) < 0;
}

static bool enter_zip(bn_raw_scene *raw, bn_error *err) {
    const bn_zip *zip = bn_files_zip(raw->files);
    const char *best = NULL;
    size_t scenes = 0;
    for (size_t i = 0; i < zip->count; i++) {
        const file_format *format = format_named(zip->paths[i]);
        if (!format) continue;
        scenes += format->read != NULL;
        if (!best || is_better_scene(zip->paths[i], best)) best = zip->paths[i];
    }
    if (!best) return bn_fail(err, "the zip holds no scene; Bounce reads " READABLE);
    if (scenes > 1) bn_raw_note(raw, "The zip holds %zu scenes; this is %s.", scenes, best);
    return bn_files_enter(raw->files, best, err);
}

bool bn_formats_read(bn_raw_scene *raw, const char **name, bn_error *err) {
    if (bn_files_zip(raw->files) && !enter_zip(raw, err)) return false;
    const bn_blob *file = bn_files_main(raw->files);
    const char *path = bn_files_main_path(raw->files);
    const file_format *format = format_of(path, file);

    bool ok = false;
    if (format && format->advice)
        bn_error_set(err, "%s", format->advice);
    else if (file->size == 0)
        bn_error_set(err, "the file is empty");
    else if (strcasecmp(bn_path_extension(path), "zip") == 0)
        bn_error_set(err, "this is not a zip file, or its start is damaged");
    else if (!format)
        bn_error_set(err, "this is not a scene format that Bounce reads; it reads " READABLE);
    else
        ok = format->read(raw, file, err);

    if (ok) *name = format->name;
    if (!ok && bn_files_zip(raw->files)) bn_error_prefix(err, "%s", path);
    return ok;
}
