#include "services/importer/import.h"

#include <locale.h>
#include <stdlib.h>
#include <string.h>

#include "services/importer/compile/compile.h"
#include "services/importer/compile/context.h"
#include "services/importer/demo/demo.h"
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

static json_t *describe(const bn_raw_scene *raw, const Bn__Manifest *m, const char *format) {
    json_t *cameras = json_array();
    for (size_t i = 0; i < m->n_cameras; i++)
        json_array_append_new(cameras, json_string(m->cameras[i]->name));
    const Bn__Vec3 *low = m->bounds_min, *high = m->bounds_max;
    return json_pack("{ss sI sI sI sI sI sI sI so s[fff] ss ss sI so}",              //
                     "format", format,                                               //
                     "triangles", (json_int_t)m->triangles,                          //
                     "meshes", (json_int_t)m->n_meshes,                              //
                     "objects", (json_int_t)m->n_objects,                            //
                     "instances", (json_int_t)m->n_instances,                        //
                     "materials", (json_int_t)m->n_materials,                        //
                     "textures", (json_int_t)raw->textures_read,                     //
                     "lamps", (json_int_t)m->n_lamps,                                //
                     "cameras", cameras,                                             //
                     "size_m", high->x - low->x, high->y - low->y, high->z - low->z, //
                     "unit", bn_unit_name(raw->unit_metres),                         //
                     "up", raw->up == BN_UP_Z ? "z" : "y",                           //
                     "memory_bytes", (json_int_t)bn_manifest_memory_bytes(m),        //
                     "notes", strings_json(m->notes, m->n_notes));
}

/* `files` is NULL for the demo. */
static bool import_scene(const bn_import_options *options, bn_files *files, bn_store_batch *store,
                         json_t *report, bn_error *err) {
    bn_raw_scene *raw = bn_raw_scene_create(options, files);
    const char *format = "demo";
    bool ok = files ? bn_formats_read(raw, &format, err) : bn_demo_build(raw, err);
    const Bn__Manifest *manifest = ok ? bn_compile(raw, store, err) : NULL;
    if (manifest) json_object_update_new(report, describe(raw, manifest, format));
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

json_t *bn_import(const bn_import_options *options, bn_error *err) {
    setlocale(LC_CTYPE, "C.UTF-8"); /* For names in archives. */
    bool demo = !options->environment && !options->profile && strcmp(options->path, "demo") == 0;
    bn_files *files = demo ? NULL : bn_files_open(options, err);
    bool ok = demo || files;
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
