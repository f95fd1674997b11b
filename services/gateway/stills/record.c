#include "services/gateway/stills/record.h"

#include <string.h>

#include "services/gateway/edits/premix.h"
#include "shared/scene/values.h"

enum {
    LONGEST_PART_BYTES = 44,
    BYTES_A_PIXEL = 20,
    BYTES_A_PIXEL_WITH_PASSES = 100,
    BYTES_A_STILL = 32 << 10
};

static const char *const STATES[] = {"queued", "done", "failed"};

const char *const bn_still_sizes[] = {"thumbnail", "preview", "picture", NULL};

bool bn_still_check(const json_t *record, bn_error *err) {
    const char *text = NULL, *name = NULL;
    json_int_t epoch = 0;
    if (json_unpack((json_t *)record, "{ss ss ss ss sI s{}}", "id", &text, "name", &name, "state",
                    &text, "subject", &text, "epoch", &epoch, "goal") != 0)
        return bn_fail(err, "it is no still");
    return bn_file_name_check(name, err) &&
           bn_snapshot_check(json_object_get(record, "snapshot"), err);
}

const char *bn_still_id(const json_t *record) { return bn_json_string_at(record, "id"); }

bool bn_still_is(const json_t *record, bn_still_state state) {
    return g_strcmp0(bn_json_string_at(record, "state"), STATES[state]) == 0;
}

json_t *bn_still_state_json(bn_still_state state) { return json_string(STATES[state]); }
bool bn_still_is_hidden(const json_t *record) {
    return json_is_true(json_object_get(record, "hidden"));
}
bool bn_still_has_passes(const json_t *record) {
    return json_is_true(json_object_get(record, "passes"));
}

double bn_still_setting(const json_t *record, const char *name) {
    return bn_json_number_at(json_object_get(json_object_get(record, "snapshot"), "settings"),
                             name);
}

double bn_still_pixels(const json_t *record) {
    return bn_still_setting(record, "width") * bn_still_setting(record, "height");
}

double bn_still_bytes(const json_t *record) {
    if (!bn_still_is(record, BN_STILL_QUEUED)) return bn_json_number_at(record, "bytes");
    return BYTES_A_STILL +
           bn_still_pixels(record) *
               (bn_still_has_passes(record) ? BYTES_A_PIXEL_WITH_PASSES : BYTES_A_PIXEL);
}

static void append_part(GString *name, const char *part, size_t length) {
    size_t start = name->len ? name->len + strlen(" - ") : 0;
    if (start) g_string_append(name, " - ");
    for (const char *at = part; at < part + length && name->len - start < LONGEST_PART_BYTES;
         at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        bool refused = g_unichar_iscntrl(character) || strchr("/\\:*?\"<>|", *at) ||
                       (!name->len && *at == '.');
        g_string_append_unichar(name, refused ? '_' : character);
    }
}

bn_name bn_still_name_of(const char *scene, const char *view, const char *option,
                         const char *setup) {
    g_autoptr(GString) name = g_string_new(NULL);
    const char *dot = strrchr(scene, '.');
    append_part(name, scene, dot && dot > scene ? (size_t)(dot - scene) : strlen(scene));
    const char *parts[] = {view, g_strcmp0(option, BN_MAIN_OPTION) ? option : NULL, setup};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        if (parts[i]) append_part(name, parts[i], strlen(parts[i]));
    return bn_name_of(name->str);
}

char *bn_still_file(const json_t *record, const char *file) {
    return g_build_filename("stills", bn_still_id(record), file, NULL);
}

char *bn_still_jpeg_file(const json_t *record, const char *size) {
    if (!g_str_equal(size, "picture"))
        return g_strdup_printf("stills/%s/small/%s.jpg", bn_still_id(record), size);
    return g_strdup_printf("stills/%s/%s.jpg", bn_still_id(record),
                           bn_json_string_at(record, "name"));
}

static bn_name prefixed_id(const char *prefix, const json_t *record) {
    bn_name name;
    g_snprintf(name.text, sizeof name.text, "%s%s", prefix, bn_still_id(record));
    return name;
}

bn_name bn_still_workspace(const json_t *record) { return prefixed_id("still/", record); }
bn_name bn_still_checkpoint(const json_t *record) {
    return prefixed_id(BN_STILL_CHECKPOINTS, record);
}

Bn__RenderSpec *bn_still_spec(const json_t *record, bn_edited_scene *scene, bool with_checkpoint) {
    bn_snapshot snapshot = bn_snapshot_read(json_object_get(record, "snapshot"));
    bn_name workspace = bn_still_workspace(record), checkpoint = bn_still_checkpoint(record);
    Bn__Share share = BN__SHARE__INIT;
    BN_SET(&share, queued, true);
    BN_SET(&share, weight, (float)MAX(bn_json_number_at(record, "workers"), 1));
    if (with_checkpoint) share.checkpoint = checkpoint.text;
    Bn__RenderSpec *spec = bn_spec_make(
        &(bn_spec_parts){workspace.text, scene, &snapshot.camera, &snapshot.settings, 0, &share});
    if (!bn_still_has_passes(record)) bn_spec_premix(spec, scene->model->manifest);

    const json_t *goal = json_object_get(record, "goal");
    spec->goal->samples = (uint32_t)bn_json_number_at(goal, "spp");
    BN_SET(spec->goal, seconds, bn_json_number_at(goal, "seconds"));
    BN_SET(spec->goal, clean, json_is_true(json_object_get(goal, "clean")));
    BN_SET(spec->goal, wait_for_workers, (uint32_t)bn_json_number_at(goal, "wait_for_workers"));
    atomic_uint_fast64_t epoch = (uint64_t)json_integer_value(json_object_get(record, "epoch"));
    bn_spec_succeed(spec, NULL, &epoch);
    return spec;
}
