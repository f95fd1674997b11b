/* Lamps and the environment, with the profiles and the map that they name. */
#include "services/importer/compile/context.h"
#include "services/importer/compile/memo.h"
#include "services/importer/document/sections.h"
#include "services/importer/images/environment.h"
#include "services/importer/photometry/photometry.h"

#define LAMP_FIELDS                                                                                \
    "position|direction|across|color|intensity|radius|width|height|angle_deg|inner_cone_deg|"      \
    "outer_cone_deg|smoothstep|hidden_from_camera"
#define ENVIRONMENT_FIELDS "strength|rotation_deg|sun_elevation_deg|sun_azimuth_deg"

typedef enum { MAP, PROFILE } part_kind;

static bool compile_part(bn_raw_scene *raw, part_kind kind, const bn_blob *part, bn_memo *out,
                         bn_error *err) {
    json_t *report = json_object();
    bn_bytes blob = {0};
    bool ok = kind == MAP ? bn_environment_compile(part, raw->options, report, &blob, err)
                          : bn_photometry_compile(part, report, &blob, err);
    *out = (bn_memo){.size = blob.size,
                     .lumens = (float)json_number_value(json_object_get(report, "lumens"))};
    json_decref(report);
    return ok && bn_compile_put(raw->store, blob, &out->hash, err);
}

/* Returns NULL on failure. `lumens` is for a profile. */
static Bn__BlobRef *blob_of(bn_document *doc, const json_t *entry, part_kind kind, float *lumens,
                            bn_error *err) {
    const char *field = kind == MAP ? "map" : "profile";
    const json_t *hash = json_object_get(entry, field);
    const bn_blob *part = bn_document_part(doc, hash, field, err);
    if (!part) return NULL;
    const bn_import_options *options = doc->raw->options;
    bn_hash key = bn_memo_key("%s %s %u", field, json_string_value(hash), options->memory_mb);
    bn_memo *memo = bn_raw_alloc(doc->raw, 1, sizeof *memo);
    if (!bn_memo_find(options->store, &key, memo)) {
        if (!compile_part(doc->raw, kind, part, memo, err)) {
            bn_error_prefix(err, "%s", field);
            return NULL;
        }
        bn_memo_keep(options->store, &key, memo);
    }
    if (lumens) *lumens = memo->lumens;
    Bn__BlobRef *ref = bn_raw_alloc(doc->raw, 1, sizeof *ref);
    *ref = bn_blob_ref(&memo->hash, memo->size);
    return ref;
}

bool bn_document_lamp(bn_document *doc, const char *name, const json_t *entry, bn_error *err) {
    Bn__Lamp *lamp = bn_raw_add_lamp(doc->raw, name, &BN_AFFINE_IDENTITY);
    *lamp->direction = bn_vec3_message(0, -1, 0);
    lamp->intensity = 1;
    int kind = BN__LAMP__KIND__POINT;
    if (!bn_document_allow(entry, "type|profile|" LAMP_FIELDS, err) ||
        !bn_document_word(entry, "type", "point|spot|directional|rectangle|disc", &kind, err) ||
        !bn_document_copy(doc, entry, LAMP_FIELDS, lamp, err))
        return false;
    lamp->kind = kind;
    if (!json_object_get(entry, "profile")) return true;
    lamp->profile = blob_of(doc, entry, PROFILE, &lamp->profile_lumens, err);
    return lamp->profile != NULL;
}

bool bn_document_environment(bn_document *doc, const json_t *entry, bn_error *err) {
    if (!entry) return true;
    Bn__Environment *environment = &doc->raw->environment;
    int kind = BN__ENVIRONMENT__KIND__NONE;
    bool ok = bn_document_allow(entry, "kind|map|" ENVIRONMENT_FIELDS, err) &&
              bn_document_word(entry, "kind", "none|studio|sky|map", &kind, err) &&
              bn_document_copy(doc, entry, ENVIRONMENT_FIELDS, environment, err);
    environment->kind = kind;
    if (ok && kind == BN__ENVIRONMENT__KIND__MAP) {
        environment->map = blob_of(doc, entry, MAP, NULL, err);
        ok = environment->map != NULL;
    }
    if (!ok) bn_error_prefix(err, "environment");
    return ok;
}
