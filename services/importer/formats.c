#include "services/importer/formats.h"

#include <stdlib.h>
#include <string.h>

#include "services/importer/collada/collada.h"
#include "services/importer/document/document.h"
#include "services/importer/fbx/fbx.h"
#include "services/importer/gltf/gltf.h"
#include "services/importer/input/path.h"
#include "services/importer/input/text.h"
#include "services/importer/obj/obj.h"
#include "services/importer/ply/ply.h"
#include "services/importer/stl/stl.h"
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
#define FROM_REVIT                                                                                 \
    "this is Revit's own format; in Revit open a 3D view, and choose File > Export > FBX"
#define FROM_ELSEWHERE                                                                             \
    "Bounce does not read this format; open the file in its own program or in Blender, and "       \
    "export glTF (.glb) or FBX"
#define NOT_A_ZIP "Bounce unpacks only zips; unpack this archive, and open the scene in it"
#define BAD_ZIP                                                                                    \
    "this zip is damaged, has a password or lies too many zips deep; unpack it, and open the "     \
    "scene in it"
#define IS_A_MAP "this is an environment map, not a scene; choose it as a scene's environment"

typedef struct {
    const char *extensions, *name;
    bool (*read)(bn_raw_scene *raw, const bn_blob *file, bn_error *err);
    const char *advice; /* Instead of a reader. */
} file_format;

/* Of several files in a zip, the one whose format comes first here is the scene. */
static const file_format FORMATS[] = {
    {"glb", "glTF", bn_gltf_read},
    {"gltf", "glTF", bn_gltf_read},
    {"fbx", "FBX", bn_fbx_read},
    {"dae", "DAE", bn_collada_read},
    {"obj", "OBJ", bn_obj_read},
    {"ply", "PLY", bn_ply_read},
    {"stl", "STL", bn_stl_read},
    {"bounce", "Bounce", bn_document_read},
    {"blend", .advice = FROM_BLENDER},
    {"skp", .advice = FROM_SKETCHUP},
    {"max", .advice = FROM_MAX},
    {"rvt rfa", .advice = FROM_REVIT},
    {"3ds 3dm 3mf abc c4d dwg dxf ifc iges igs ma mb step stp usd usda usdc usdz",
     .advice = FROM_ELSEWHERE},
    {"rar 7z", .advice = NOT_A_ZIP},
    {"hdr exr", .advice = IS_A_MAP},
    {"zip", .advice = BAD_ZIP},
};

static const file_format *format_named(const char *path) {
    for (size_t i = 0; i < BN_COUNT(FORMATS); i++)
        if (bn_path_has_extension(path, FORMATS[i].extensions)) return &FORMATS[i];
    return NULL;
}

static const file_format *format_of(const char *name, const bn_blob *file) {
    bool glb = file->size >= 4 && memcmp(file->data, "glTF", 4) == 0;
    return glb ? &FORMATS[0] : format_named(name);
}

static int likelier_first(const void *a, const void *b) {
    const char *path = *(char *const *)a, *other = *(char *const *)b;
    ptrdiff_t later = format_named(path) - format_named(other);
    return (int)later ?: bn_path_depth(path) - bn_path_depth(other) ?: strcmp(path, other);
}

static char *folded_stem(const char *path) {
    char *stem = bn_text_fold(bn_path_file_name(path));
    *strchrnul(stem, '.') = 0;
    return stem;
}

/* The one that was asked for, or else one that the zip is named after, or else the first. */
static const char *choose_model(bn_raw_scene *raw) {
    const char *wanted = raw->options->model, *namesake = NULL;
    g_autofree char *zip_name = folded_stem(raw->options->name);
    BN_LIST_EACH (path, raw->models) {
        if (wanted && strcmp(*path, wanted) == 0) return *path;
        g_autofree char *name = folded_stem(*path);
        if (!namesake && strcmp(name, zip_name) == 0) namesake = *path;
    }
    if (wanted) bn_raw_note(raw, "The zip holds no scene called %s.", wanted);
    return namesake ?: raw->models.items[0];
}

static bool enter_zip(bn_raw_scene *raw, bn_error *err) {
    size_t count = 0;
    char *const *paths = bn_zip_paths(bn_files_zip(raw->files), &count);
    char *const *unreadable = NULL;
    for (size_t i = 0; i < count; i++) {
        const file_format *format = format_named(paths[i]);
        bool opened = i + 1 < count && g_str_has_prefix(paths[i + 1], paths[i]) &&
                      paths[i + 1][strlen(paths[i])] == '/';
        if (!format || opened) continue;
        if (format->read)
            BN_LIST_APPEND(raw->models, paths[i]);
        else if (!unreadable || likelier_first(&paths[i], unreadable) < 0)
            unreadable = &paths[i];
    }
    if (raw->models.count == 0 && unreadable)
        return bn_fail(err, "%s: %s", *unreadable, format_named(*unreadable)->advice);
    if (raw->models.count == 0)
        return bn_fail(err, "the zip holds no scene; Bounce reads " READABLE);
    qsort(raw->models.items, raw->models.count, sizeof(char *), likelier_first);
    const char *path = choose_model(raw);
    if (raw->models.count > 1)
        bn_raw_note(raw, "The zip holds %zu scenes; this is %s.", raw->models.count, path);
    return bn_files_enter(raw->files, path, err);
}

bool bn_formats_read(bn_raw_scene *raw, const char **name, bn_error *err) {
    if (bn_files_zip(raw->files) && !enter_zip(raw, err)) return false;
    const bn_blob *file = bn_files_main(raw->files);
    const char *path = bn_files_main_path(raw->files);
    const file_format *format = format_of(path, file);

    bool ok = false;
    if (file->size == 0)
        bn_error_set(err, "the file is empty");
    else if (bn_path_has_extension(path, "zip"))
        bn_error_set(err, "this is not a zip file, or its start is damaged");
    else if (format && format->advice)
        bn_error_set(err, "%s", format->advice);
    else if (!format)
        bn_error_set(err, "this is not a scene format that Bounce reads; it reads " READABLE);
    else
        ok = format->read(raw, file, err);

    if (ok) *name = format->name;
    if (!ok && bn_files_zip(raw->files)) bn_error_prefix(err, "%s", path);
    return ok;
}
