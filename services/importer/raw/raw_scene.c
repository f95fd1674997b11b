#include "services/importer/raw/raw_scene.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "services/importer/input/path.h"
#include "services/importer/input/text.h"
#include "shared/base/memory.h"

enum { MAX_NAME_BYTES = 120, MAX_NOTE_BYTES = 500, MAX_NOTES_OF_A_KIND = 40 };

bn_raw_scene *bn_raw_scene_create(const bn_import_options *options, bn_files *files) {
    bn_raw_scene *raw = bn_alloc(1, sizeof *raw);
    *raw = (bn_raw_scene){
        .options = options,
        .files = files,
        .convention = {1, BN_UP_Y},
        .format_1 = {1, BN_UP_Y},
        .emission_gain = 1,
        .environment = BN__ENVIRONMENT__INIT,
        .index = bn_name_index_create(),
    };
    return raw;
}

void bn_raw_scene_destroy(bn_raw_scene *raw) {
    for (size_t i = 0; i < raw->meshes.count; i++) bn_raw_mesh_free(&raw->meshes.items[i]);
    for (size_t i = 0; i < raw->owned.count; i++) free(raw->owned.items[i]);
    for (size_t i = 0; i < raw->blobs.count; i++) bn_blob_release(raw->blobs.items[i]);
    void *lists[] = {raw->blobs.items,      raw->parts.items,     raw->meshes.items,
                     raw->placements.items, raw->materials.items, raw->recipes.items,
                     raw->images.items,     raw->lamps.items,     raw->cameras.items,
                     raw->notes.items,      raw->missing.items,   raw->models.items,
                     raw->variants.items,   raw->objects.items,   raw->owned.items};
    for (size_t i = 0; i < BN_COUNT(lists); i++) free(lists[i]);
    bn_name_index_destroy(raw->index);
    free(raw);
}

void *bn_raw_own(bn_raw_scene *raw, void *memory) { return BN_LIST_APPEND(raw->owned, memory); }

void *bn_raw_alloc(bn_raw_scene *raw, size_t count, size_t size) {
    return bn_raw_own(raw, bn_alloc(count, size));
}

Bn__Rgb *bn_raw_rgb(bn_raw_scene *raw, bn_vec3 rgb) {
    Bn__Rgb *message = bn_raw_alloc(raw, 1, sizeof *message);
    *message = bn_rgb_message(rgb);
    return message;
}

Bn__Vec3 *bn_raw_point(bn_raw_scene *raw, bn_point point) {
    Bn__Vec3 *message = bn_raw_alloc(raw, 1, sizeof *message);
    *message = bn_vec3_message(point.at[0], point.at[1], point.at[2]);
    return message;
}

/* Returns the number kept under `key`, which it frees. A new key gets `first`. */
static uint32_t number_for(bn_raw_scene *raw, char *key, size_t first) {
    uint32_t number = (uint32_t)first;
    if (!bn_name_index_find(raw->index, key, &number)) bn_name_index_set(raw->index, key, number);
    free(key);
    return number;
}

/* How often the name has come up among those of its kind, this time included. */
static uint32_t count_up(bn_raw_scene *raw, const char *kind, const char *name) {
    g_autofree char *key = g_strconcat(kind, " ", name, NULL);
    uint32_t count = 0;
    bn_name_index_find(raw->index, key, &count);
    bn_name_index_set(raw->index, key, count + 1);
    return count + 1;
}

void bn_raw_note(bn_raw_scene *raw, const char *format, ...) {
    char whole[4 * MAX_NOTE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(whole, sizeof whole, format, arguments);
    va_end(arguments);

    /* The cap is on each kind of note, so that a flood of one cannot hide another. */
    char *text = bn_text_printable(whole, MAX_NOTE_BYTES);
    uint32_t alike = count_up(raw, "note", text) == 1 ? count_up(raw, "kind", format) : 0;
    if (alike > 0 && alike <= MAX_NOTES_OF_A_KIND + 1) {
        char *note =
            bn_strdup(alike > MAX_NOTES_OF_A_KIND ? "More notes like that are left out." : text);
        bn_raw_own(raw, BN_LIST_APPEND(raw->notes, note));
    }
    free(text);
}

void bn_raw_note_missing(bn_raw_scene *raw, const char *what, const char *name,
                         const bn_error *why) {
    g_autofree char *path = bn_path_resolve("", name);
    bn_path_unescape(path);
    char *file = bn_raw_own(raw, bn_text_printable(bn_path_file_name(path), MAX_NOTE_BYTES));
    if (!*file) {
        bn_raw_note(raw, "A %s is left out: the scene names no file for it.", what);
        return;
    }
    if (count_up(raw, "missing", file) == 1) BN_LIST_APPEND(raw->missing, file);
    bn_raw_note(raw, "The %s %s is missing: %s.", what, name, why->text);
}

void bn_raw_declare_unit(bn_raw_scene *raw, double metres) {
    if (!(metres > 1e-9 && metres < 1e9)) return;
    raw->convention.unit_metres = metres;
    raw->unit_origin = BN_UNIT_DECLARED;
}

static bn_affine stood_upright(bn_convention convention) {
    double s = convention.unit_metres;
    switch (convention.up) {
    case BN_UP_Z: return (bn_affine){{{s, 0, 0}, {0, 0, s}, {0, -s, 0}}};
    case BN_UP_X: return (bn_affine){{{0, -s, 0}, {s, 0, 0}, {0, 0, s}}};
    case BN_UP_MINUS_Y: return (bn_affine){{{s, 0, 0}, {0, -s, 0}, {0, 0, -s}}};
    case BN_UP_MINUS_Z: return (bn_affine){{{s, 0, 0}, {0, 0, -s}, {0, s, 0}}};
    case BN_UP_MINUS_X: return (bn_affine){{{0, s, 0}, {-s, 0, 0}, {0, 0, s}}};
    default: return (bn_affine){{{s, 0, 0}, {0, s, 0}, {0, 0, s}}};
    }
}

bn_affine bn_convention_to_world(bn_convention convention) {
    const bn_affine quarter_turn = {{{0, 0, 1}, {0, 1, 0}, {-1, 0, 0}}};
    bn_affine to_world = stood_upright(convention);
    for (int i = 0; i < convention.quarter_turns; i++)
        to_world = bn_affine_multiply(&quarter_turn, &to_world);
    return to_world;
}

bool bn_raw_expect_triangles(bn_raw_scene *raw, uint64_t count, bn_error *err) {
    raw->triangles += count;
    return bn_limit_check(raw->options, BN_LIMIT_TRIANGLES, (double)raw->triangles, err);
}

uint32_t bn_raw_add_mesh(bn_raw_scene *raw, bn_raw_mesh geometry) {
    BN_LIST_APPEND(raw->meshes, geometry);
    return (uint32_t)raw->meshes.count - 1;
}

bool bn_raw_place(bn_raw_scene *raw, bn_placement placement, bn_error *err) {
    BN_LIST_APPEND(raw->placements, placement);
    return bn_raw_expect_instance(raw, err);
}

bool bn_raw_expect_instance(bn_raw_scene *raw, bn_error *err) {
    return bn_limit_check(raw->options, BN_LIMIT_INSTANCES, (double)++raw->instances, err);
}

/* The second "Wood" is "Wood (2)", so a name holds however others are added and removed. */
static char *unique_name(bn_raw_scene *raw, const char *kind, const char *wanted) {
    char *base = bn_text_printable(wanted ?: "", MAX_NAME_BYTES);
    const char *stem = *base ? base : kind;
    uint32_t number = count_up(raw, kind, stem);
    char *name = bn_strdup(stem);
    while (number > 1) {
        free(name);
        name = bn_format("%s (%u)", stem, number);
        number = count_up(raw, kind, name) == 1 ? 1 : count_up(raw, kind, stem);
    }
    free(base);
    return bn_raw_own(raw, name);
}

uint32_t bn_raw_add_object(bn_raw_scene *raw, const char *name, const char *group) {
    bool named = name && *name, grouped = group && *group;
    bool taken = named && count_up(raw, "Wanted", name) > 1;
    g_autofree char *path = taken && grouped ? g_strconcat(group, "/", name, NULL) : NULL;
    char *unique = unique_name(raw, "Object", path ?: (named ? name : group));
    BN_LIST_APPEND(raw->objects, unique);
    return (uint32_t)raw->objects.count - 1;
}

const char *bn_raw_add_variant(bn_raw_scene *raw, const char *name) {
    char *unique = unique_name(raw, "Variant", name);
    return BN_LIST_APPEND(raw->variants, unique);
}

/* A message at its defaults, with every optional number marked as present. */
static void *new_message(bn_raw_scene *raw, const ProtobufCMessageDescriptor *type) {
    char *message = bn_raw_alloc(raw, 1, type->sizeof_message);
    protobuf_c_message_init(type, message);
    for (const ProtobufCFieldDescriptor *f = type->fields; f < type->fields + type->n_fields; f++)
        if (f->label == PROTOBUF_C_LABEL_OPTIONAL && f->quantifier_offset)
            *(protobuf_c_boolean *)(message + f->quantifier_offset) = true;
    return message;
}

uint32_t bn_raw_add_material(bn_raw_scene *raw, const char *name) {
    Bn__Material *material = new_message(raw, &bn__material__descriptor);
    material->name = unique_name(raw, "Material", name);
    material->color = bn_raw_rgb(raw, bn_splat(1));
    BN_LIST_APPEND(raw->materials, material);
    return (uint32_t)raw->materials.count - 1;
}

static Bn__Vec3 *axis_of(bn_raw_scene *raw, const bn_affine *frame, bn_vec3 axis) {
    return bn_raw_point(raw, bn_point_of(bn_affine_direction(frame, axis)));
}

Bn__Lamp *bn_raw_add_lamp(bn_raw_scene *raw, const char *name, const bn_affine *frame) {
    Bn__Lamp *lamp = new_message(raw, &bn__lamp__descriptor);
    lamp->name = unique_name(raw, "Lamp", name);
    lamp->position = bn_raw_point(raw, bn_affine_point(frame, (bn_point){0}));
    lamp->direction = axis_of(raw, frame, bn_v3(0, 0, -1));
    lamp->color = bn_raw_rgb(raw, bn_splat(1));
    return BN_LIST_APPEND(raw->lamps, lamp);
}

Bn__Lamp *bn_raw_add_unitless_lamp(bn_raw_scene *raw, const char *name, const bn_affine *frame,
                                   bn_vec3 color) {
    float strength = bn_max_component(color);
    if (!(strength > 0)) return NULL;
    bn_raw_note(raw, "This format gives lamps no unit, so their strength is a guess.");
    Bn__Lamp *lamp = bn_raw_add_lamp(raw, name, frame);
    *lamp->color = bn_rgb_message(bn_scale(color, 1 / strength));
    lamp->intensity = strength;
    return lamp;
}

Bn__Camera *bn_raw_add_camera(bn_raw_scene *raw, const char *name, const bn_affine *frame) {
    Bn__Camera *camera = new_message(raw, &bn__camera__descriptor);
    camera->has_section_height = false;
    camera->name = unique_name(raw, "Camera", name);
    camera->position = bn_raw_point(raw, bn_affine_point(frame, (bn_point){0}));
    camera->target = bn_raw_point(raw, bn_affine_point(frame, (bn_point){{0, 0, -1}}));
    camera->up = axis_of(raw, frame, bn_v3(0, 1, 0));
    return BN_LIST_APPEND(raw->cameras, camera);
}

int32_t bn_raw_add_image(bn_raw_scene *raw, bn_image_source source) {
    char *key = source.data ? bn_format("data %p %zu %d", (const void *)source.data, source.size,
                                        source.only_channel)
                            : bn_format("file %s", source.name);
    uint32_t index = number_for(raw, key, raw->images.count);
    if (index == raw->images.count) {
        source.name = bn_raw_own(raw, bn_strdup(source.name));
        BN_LIST_APPEND(raw->images, source);
    }
    return (int32_t)index;
}

Bn__TextureUse *bn_raw_use_texture(bn_raw_scene *raw, bn_recipe recipe) {
    char *key = bn_format("recipe %d %d %d %a %d", recipe.kind, recipe.images[0], recipe.images[1],
                          recipe.factor, recipe.inverted);
    Bn__TextureUse *use = new_message(raw, &bn__texture_use__descriptor);
    use->texture = number_for(raw, key, raw->recipes.count);
    if (use->texture == raw->recipes.count) BN_LIST_APPEND(raw->recipes, recipe);
    return use;
}

void bn_raw_transform_texture(bn_raw_scene *raw, Bn__TextureUse *use, const float rows[6]) {
    use->n_transform = 6;
    use->transform = bn_raw_alloc(raw, 6, sizeof *rows);
    for (int i = 0; i < 6; i++) use->transform[i] = bn_clamp(rows[i], -BN_MAX_UV, BN_MAX_UV);
}
