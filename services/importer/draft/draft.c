#include "services/importer/draft/draft.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "services/importer/input/text.h"
#include "shared/base/memory.h"

enum { MAX_NAME_BYTES = 120, MAX_NOTE_BYTES = 500, MAX_FILE_NOTES = 40 };

#define APPEND(list, item)                                                                         \
    ((list).items =                                                                                \
         bn_reserve((list).items, &(list).capacity, (list).count + 1, sizeof(__typeof__(item))),   \
     (list).items[(list).count++] = (item))

bn_draft *bn_draft_create(const bn_import_options *options, bn_files *files) {
    bn_draft *draft = bn_alloc(1, sizeof *draft);
    *draft = (bn_draft){
        .options = options,
        .files = files,
        .unit_metres = 1,
        .up = BN_UP_Y,
        .environment = BN__ENVIRONMENT__INIT,
        .notes = json_array(),
        .index = json_object(),
    };
    return draft;
}

void bn_draft_destroy(bn_draft *draft) {
    for (size_t i = 0; i < draft->meshes.count; i++) bn_raw_mesh_free(&draft->meshes.items[i]);
    for (size_t i = 0; i < draft->owned.count; i++) free(draft->owned.items[i]);
    void *lists[] = {draft->meshes.items,  draft->placements.items, draft->materials.items,
                     draft->recipes.items, draft->images.items,     draft->lamps.items,
                     draft->cameras.items, draft->owned.items};
    for (size_t i = 0; i < BN_COUNT(lists); i++) free(lists[i]);
    json_decref(draft->notes);
    json_decref(draft->index);
    free(draft);
}

void *bn_draft_own(bn_draft *draft, void *memory) { return APPEND(draft->owned, memory); }

void *bn_draft_alloc(bn_draft *draft, size_t count, size_t size) {
    return bn_draft_own(draft, bn_alloc(count, size));
}

Bn__Rgb *bn_draft_rgb(bn_draft *draft, bn_vec3 rgb) {
    Bn__Rgb *message = bn_draft_alloc(draft, 1, sizeof *message);
    *message = bn_rgb_message(rgb);
    return message;
}

Bn__Vec3 *bn_draft_point(bn_draft *draft, bn_point point) {
    Bn__Vec3 *message = bn_draft_alloc(draft, 1, sizeof *message);
    *message = bn_vec3_message(point.at[0], point.at[1], point.at[2]);
    return message;
}

/* Returns the number kept under `key`, which it frees. A new key starts at `first`. */
static json_t *entry_for(bn_draft *draft, char *key, size_t first) {
    if (!json_object_get(draft->index, key))
        json_object_set_new_nocheck(draft->index, key, json_integer((json_int_t)first));
    json_t *entry = json_object_get(draft->index, key);
    free(key);
    return entry;
}

/* How often the key has come up, this time included. */
static json_int_t count_up(bn_draft *draft, const char *kind, const char *key) {
    json_t *entry = entry_for(draft, bn_format("%s %s", kind, key), 0);
    json_integer_set(entry, json_integer_value(entry) + 1);
    return json_integer_value(entry);
}

void bn_draft_note(bn_draft *draft, const char *format, ...) {
    char raw[4 * MAX_NOTE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(raw, sizeof raw, format, arguments);
    va_end(arguments);

    /* The cap is on each kind of note, so that a flood of one cannot hide another. */
    char *text = bn_text_printable(raw, MAX_NOTE_BYTES);
    json_int_t alike = count_up(draft, "note", text) == 1 ? count_up(draft, "kind", format) : 0;
    if (alike > 0 && alike <= MAX_FILE_NOTES)
        json_array_append_new(draft->notes, json_string(text));
    if (alike == MAX_FILE_NOTES + 1)
        json_array_append_new(draft->notes, json_string("More notes like that are left out."));
    free(text);
}

bool bn_draft_expect_triangles(bn_draft *draft, uint64_t count, bn_error *err) {
    draft->triangles += count;
    return bn_limit_check(draft->options, BN_LIMIT_TRIANGLES, (double)draft->triangles, err);
}

uint32_t bn_draft_add_mesh(bn_draft *draft, bn_raw_mesh geometry) {
    APPEND(draft->meshes, geometry);
    return (uint32_t)draft->meshes.count - 1;
}

bool bn_draft_place(bn_draft *draft, bn_placement placement, bn_error *err) {
    APPEND(draft->placements, placement);
    return bn_limit_check(draft->options, BN_LIMIT_INSTANCES, (double)draft->placements.count, err);
}

/* The second "Wood" is "Wood (2)", so a name holds however others are added and removed. */
static char *unique_name(bn_draft *draft, const char *kind, const char *wanted) {
    char *base = bn_text_printable(wanted ?: "", MAX_NAME_BYTES);
    const char *stem = *base ? base : kind;
    json_int_t number = count_up(draft, kind, stem);
    char *name = bn_strdup(stem);
    while (number > 1) {
        free(name);
        name = bn_format("%s (%lld)", stem, (long long)number);
        number = count_up(draft, kind, name) == 1 ? 1 : count_up(draft, kind, stem);
    }
    free(base);
    return bn_draft_own(draft, name);
}

/* A message at its defaults, with every optional number marked as present. */
static void *new_message(bn_draft *draft, const ProtobufCMessageDescriptor *type) {
    char *message = bn_draft_alloc(draft, 1, type->sizeof_message);
    protobuf_c_message_init(type, message);
    for (const ProtobufCFieldDescriptor *f = type->fields; f < type->fields + type->n_fields; f++)
        if (f->label == PROTOBUF_C_LABEL_OPTIONAL && f->quantifier_offset)
            *(protobuf_c_boolean *)(message + f->quantifier_offset) = true;
    return message;
}

uint32_t bn_draft_add_material(bn_draft *draft, const char *name) {
    Bn__Material *material = new_message(draft, &bn__material__descriptor);
    material->name = unique_name(draft, "Material", name);
    material->color = bn_draft_rgb(draft, bn_splat(1));
    APPEND(draft->materials, material);
    return (uint32_t)draft->materials.count - 1;
}

static Bn__Vec3 *axis_of(bn_draft *draft, const bn_affine *frame, bn_vec3 axis) {
    return bn_draft_point(draft, bn_point_of(bn_affine_direction(frame, axis)));
}

Bn__Lamp *bn_draft_add_lamp(bn_draft *draft, const char *name, const bn_affine *frame) {
    Bn__Lamp *lamp = new_message(draft, &bn__lamp__descriptor);
    lamp->name = unique_name(draft, "Lamp", name);
    lamp->position = bn_draft_point(draft, bn_affine_point(frame, (bn_point){0}));
    lamp->direction = axis_of(draft, frame, bn_v3(0, 0, -1));
    lamp->color = bn_draft_rgb(draft, bn_splat(1));
    return APPEND(draft->lamps, lamp);
}

Bn__Camera *bn_draft_add_camera(bn_draft *draft, const char *name, const bn_affine *frame) {
    Bn__Camera *camera = new_message(draft, &bn__camera__descriptor);
    camera->has_section_height = false;
    camera->name = unique_name(draft, "Camera", name);
    camera->position = bn_draft_point(draft, bn_affine_point(frame, (bn_point){0}));
    camera->target = bn_draft_point(draft, bn_affine_point(frame, (bn_point){{0, 0, -1}}));
    camera->up = axis_of(draft, frame, bn_v3(0, 1, 0));
    return APPEND(draft->cameras, camera);
}

int32_t bn_draft_add_image(bn_draft *draft, bn_image_source source) {
    char *key = source.data ? bn_format("data %p %zu", (const void *)source.data, source.size)
                            : bn_format("file %s", source.name);
    json_int_t index = json_integer_value(entry_for(draft, key, draft->images.count));
    if ((size_t)index == draft->images.count) {
        source.name = bn_draft_own(draft, bn_strdup(source.name));
        APPEND(draft->images, source);
    }
    return (int32_t)index;
}

Bn__TextureUse *bn_draft_use_texture(bn_draft *draft, bn_recipe recipe) {
    char *key = bn_format("recipe %d %d %d %a", recipe.kind, recipe.images[0], recipe.images[1],
                          recipe.factor);
    Bn__TextureUse *use = new_message(draft, &bn__texture_use__descriptor);
    use->texture = (uint32_t)json_integer_value(entry_for(draft, key, draft->recipes.count));
    if (use->texture == draft->recipes.count) APPEND(draft->recipes, recipe);
    return use;
}

void bn_draft_transform_texture(bn_draft *draft, Bn__TextureUse *use, const float rows[6]) {
    use->n_transform = 6;
    use->transform = bn_draft_alloc(draft, 6, sizeof *rows);
    for (int i = 0; i < 6; i++) use->transform[i] = bn_clamp(rows[i], -BN_MAX_UV, BN_MAX_UV);
}
