#include "services/importer/raw/habits.h"

#include <glib.h>
#include <string.h>

#include "services/importer/input/text.h"
#include "shared/base/memory.h"

#define SKETCHUP .srgb_colors = true, .mtl_map_replaces_color = true, .dae_stock_clipping = true
#define MAYA                                                                                       \
    .alpha_needs_own_map = true, .mtl_map_replaces_color = true, .mtl_filter_is_opacity = true,    \
    .obj_unit_is_stock = true
#define CAD .srgb_colors = true, .mtl_map_replaces_color = true

static const bn_habits HABITS[] = {
    {"Google SketchUp 5", SKETCHUP, .dae_transparency_inverted = true},
    {"Google SketchUp 6", SKETCHUP, .dae_transparency_inverted = true},
    {"Google SketchUp 7.0", SKETCHUP, .dae_transparency_inverted = true},
    {"SketchUp", SKETCHUP},
    {"Blender", .alpha_needs_own_map = true, .means_invisible = true,
     .mtl_map_replaces_color = true, .principled_in_phong = true, .ply_has_z_up = true,
     .fbx_zoom_is_width = true, .fbx_mapping_inverted = true, .gltf_lamps_in_lumens = true},
    {"3ds Max", .alpha_needs_own_map = true, .mtl_map_replaces_color = true},
    {"3dsMax", .alpha_needs_own_map = true, .mtl_map_replaces_color = true},
    {"Maya", MAYA},
    {"as units for non-parametric coordinates", MAYA}, /* Its OBJ has no other mark. */
    {"Revit", CAD},
    {"Rhino", CAD},
    {"Archicad", CAD},
    {"FreeCAD", CAD},
    {"Cinema 4D", .mtl_map_replaces_color = true},
    {"MeshLab", .mtl_map_replaces_color = true},
};

/* A later name is most often that of the file: "Blender MTL File: 'from SketchUp.blend'". */
const bn_habits *bn_habits_of(const char *statement) {
    static const bn_habits NONE = {0};
    const bn_habits *best = &NONE;
    const char *earliest = NULL;
    for (size_t i = 0; i < BN_COUNT(HABITS); i++) {
        const char *at = strcasestr(statement, HABITS[i].signature);
        if (!at || (earliest && at >= earliest)) continue;
        earliest = at;
        best = &HABITS[i];
    }
    return best;
}

static const struct {
    const char *words;
    double metres;
} UNITS[] = {
    {"m meter meters metre metres", 1},
    {"dm decimeter decimeters decimetre decimetres", 0.1},
    {"cm centimeter centimeters centimetre centimetres", 0.01},
    {"mm millimeter millimeters millimetre millimetres", 0.001},
    {"km kilometer kilometers kilometre kilometres", 1000},
    {"in inch inches", 0.0254},
    {"ft foot feet", 0.3048},
    {"yd yard yards", 0.9144},
};

static double metres_of(const char *word) {
    for (size_t i = 0; i < BN_COUNT(UNITS); i++)
        if (bn_text_is_among(word, UNITS[i].words)) return UNITS[i].metres;
    return 0;
}

double bn_unit_in_comment(const char *comment) {
    static const char *const FORMS[] = {
        "\\bunits?\\s*(?:[:=]|is|are|in|\\s)\\s*(?:in\\s+|1\\s*)?([a-z]+)\\W*(?:$|[,;(])",
        "\\b([a-z]+) as units\\b",
    };
    double metres = 0;
    g_autofree char *text = strcasestr(comment, "unit") ? g_utf8_make_valid(comment, -1) : NULL;
    for (size_t i = 0; text && !metres && i < BN_COUNT(FORMS); i++) {
        g_auto(GStrv) parts = g_regex_split_simple(FORMS[i], text, G_REGEX_CASELESS, 0);
        if (parts[0] && parts[1]) metres = metres_of(parts[1]);
    }
    return metres;
}
