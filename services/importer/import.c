#include "services/importer/import.h"

#include <stdlib.h>
#include <string.h>

#include "services/importer/compile/compile.h"
#include "services/importer/compile/context.h"
#include "services/importer/demo/demo.h"
#include "services/importer/finishes/finish.h"
#include "services/importer/formats.h"
#include "services/importer/images/environment.h"
#include "services/importer/photometry/photometry.h"
#include "shared/base/message.h"
#include "shared/scene/scene.h"

/* Stores the blob that names the whole import, and adds that name to the report. */
static bool put_root(bn_store_batch *store, bn_bytes root, json_t *report, bn_error *err) {
    bn_hash hash;
    bool ok = bn_compile_put(store, root, &hash, err);
    char text[BN_HASH_TEXT];
    bn_hash_to_text(&hash, text);
    json_object_set_new(report, "hash", json_string(text));
    json_object_set_new(report, "size", json_integer((json_int_t)root.size));
    return ok;
}

static json_t *strings_json(char *const *strings, size_t count) {
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++) json_array_append_new(array, json_string(strings[i]));
    return array;
}

static json_t *to_world_json(bn_convention convention) {
    bn_affine to_world = bn_convention_to_world(convention);
    json_t *rows = json_array();
    for (int i = 0; i < 12; i++) json_array_append_new(rows, json_real(to_world.m[i / 4][i % 4]));
    return rows;
}

/* How the file was read, and how else it could be. */
static json_t *describe_reading(const bn_raw_scene *raw) {
    static const char *const ORIGINS[] = {"assumed", "declared", "guessed", "chosen"};
    static const char *const AXES[] = {"y", "z", "x", "-y", "-z", "-x"};
    bn_convention now = raw->convention, before = raw->format_1;
    bool changed = now.up != before.up || now.quarter_turns != before.quarter_turns ||
                   now.unit_metres != before.unit_metres;
    bool several = raw->models.count > 1;
    // clang-format off
    return json_pack("{ss sf sf ss ss so so* ss? so ss? so so}",
        "unit", bn_unit_name(now.unit_metres),
        "unit_m", now.unit_metres,
        "own_unit_m", raw->own_unit_metres,
        "unit_origin", ORIGINS[raw->unit_origin],
        "up", AXES[now.up],
        "to_world", to_world_json(now),
        "to_world_format_1", changed ? to_world_json(before) : NULL,
        "model", several ? bn_files_main_path(raw->files) : NULL,
        "models", strings_json(raw->models.items, several ? raw->models.count : 0),
        "variant", raw->variant,
        "variants", strings_json(raw->variants.items, raw->variants.count),
        "missing", strings_json(raw->missing.items, raw->missing.count));
    // clang-format on
}

/* To the digits that the floats of a mesh can tell. */
static double length_between(double low, double high) {
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    return g_ascii_strtod(g_ascii_formatd(digits, sizeof digits, "%.7g", high - low), NULL);
}

static json_t *describe(const bn_raw_scene *raw, const Bn__Manifest *m, const char *format) {
    json_t *cameras = json_array();
    for (size_t i = 0; i < m->n_cameras; i++)
        json_array_append_new(cameras, json_string(m->cameras[i]->name));
    const Bn__Vec3 *low = m->bounds_min, *high = m->bounds_max;
    // clang-format off
    json_t *report = json_pack("{ss sI sI sI sI sI sI sI so s[fff] sI so}",
        "format", format,
        "triangles", (json_int_t)m->triangles,
        "meshes", (json_int_t)m->n_meshes,
        "objects", (json_int_t)m->n_objects,
        "instances", (json_int_t)m->n_instances,
        "materials", (json_int_t)m->n_materials,
        "textures", (json_int_t)raw->textures_read,
        "lamps", (json_int_t)m->n_lamps,
        "cameras", cameras,
        "size_m", length_between(low->x, high->x), length_between(low->y, high->y),
                  length_between(low->z, high->z),
        "memory_bytes", (json_int_t)bn_manifest_memory_bytes(m),
        "notes", strings_json(m->notes, m->n_notes));
    // clang-format on
    json_object_update_new(report, describe_reading(raw));
    return report;
}

static json_t *list_parts(const bn_raw_scene *raw) {
    json_t *hashes = json_array();
    for (size_t i = 0; i < raw->parts.count; i++)
        json_array_append_new(hashes, json_string(raw->parts.items[i]));
    return hashes;
}

/* `files` is NULL for the demo. */
static bool import_scene(const bn_import_options *options, bn_files *files, bn_store_batch *store,
                         json_t *report, bn_error *err) {
    bn_raw_scene *raw = bn_raw_scene_create(options, files);
    raw->store = store;
    const char *format = "demo";
    bool ok = files ? bn_formats_read(raw, &format, err) : bn_demo_build(raw, err);
    const Bn__Manifest *manifest = ok ? bn_compile(raw, store, err) : NULL;
    if (manifest) json_object_update_new(report, describe(raw, manifest, format));
    if (manifest && raw->parts.count) json_object_set_new(report, "parts", list_parts(raw));
    ok = manifest && put_root(store, bn_message_pack(manifest), report, err);
    bn_raw_scene_destroy(raw);
    return ok;
}

static bool import_environment(const bn_import_options *options, bn_files *files,
                               bn_store_batch *store, json_t *report, bn_error *err) {
    bn_bytes texture;
    return bn_environment_compile(bn_files_main(files), options, report, &texture, err) &&
           put_root(store, texture, report, err);
}

static bool import_profile(bn_files *files, bn_store_batch *store, json_t *report, bn_error *err) {
    bn_bytes profile;
    return bn_photometry_compile(bn_files_main(files), report, &profile, err) &&
           put_root(store, profile, report, err);
}

/* `files` is NULL for a built-in one. */
static bool import_texture(const bn_import_options *options, bn_files *files, bn_store_batch *store,
                           json_t *report, bn_error *err) {
    bn_bytes texture;
    return bn_finish_compile(files ? bn_files_main(files) : NULL, options, report, &texture, err) &&
           put_root(store, texture, report, err);
}

static bool is_built_in(const bn_import_options *options) {
    if (options->environment || options->profile) return false;
    return options->texture == BN_NO_TEXTURE ? strcmp(options->path, "demo") == 0
                                             : bn_finish_built_in(options->path) != NULL;
}

json_t *bn_import(const bn_import_options *options, bn_error *err) {
    bn_files *files = is_built_in(options) ? NULL : bn_files_open(options, err);
    bool ok = files || is_built_in(options);
    bn_store_batch *store = NULL;
    if (ok && options->store) {
        store = bn_store_begin(options->store, err);
        ok = store != NULL;
    }

    json_t *report = json_object();
    if (ok && options->environment)
        ok = import_environment(options, files, store, report, err);
    else if (ok && options->profile)
        ok = import_profile(files, store, report, err);
    else if (ok && options->texture != BN_NO_TEXTURE)
        ok = import_texture(options, files, store, report, err);
    else if (ok)
        ok = import_scene(options, files, store, report, err);
    if (ok && files && options->bundle) ok = bn_files_bundle(files, options->bundle, err);
    if (ok && store) ok = bn_store_commit(store, !options->temporary, err);

    bn_store_end(store);
    bn_files_close(files);
    if (ok) return report;
    json_decref(report);
    return NULL;
}
