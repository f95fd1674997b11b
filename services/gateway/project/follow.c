#include "services/gateway/project/follow.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "services/gateway/edits/edits.h"
#include "shared/base/memory.h"

typedef json_t *mover(const json_t *value, bn_transform move);

/* Drops the last bits, so that a move and its inverse give back the very numbers. */
static json_t *tidy(double number) {
    char text[32];
    snprintf(text, sizeof text, "%.14g", fabs(number) < 1e-14 ? 0 : number);
    return json_real(strtod(text, NULL));
}

static void read_vector(const json_t *array, double out[3]) {
    for (size_t i = 0; i < 3; i++) out[i] = json_number_value(json_array_get(array, i));
}

static json_t *moved_vector(const json_t *value, bn_transform move, double w, double divisor) {
    double in[3], out[3];
    read_vector(value, in);
    bn_transform_apply(move, in, w, out);
    return json_pack("[ooo]", tidy(out[0] / divisor), tidy(out[1] / divisor),
                     tidy(out[2] / divisor));
}

static json_t *point(const json_t *value, bn_transform move) {
    return moved_vector(value, move, 1, 1);
}

static json_t *direction(const json_t *value, bn_transform move) {
    return moved_vector(value, move, 0, bn_transform_scale(move));
}

static json_t *length(const json_t *value, bn_transform move) {
    return tidy(json_number_value(value) * bn_transform_scale(move));
}

static json_t *height(const json_t *value, bn_transform move) {
    return tidy(json_number_value(value) * bn_transform_scale(move) + move.rows[1][3]);
}

/* Sixteen numbers, column by column, that act in world space. */
static json_t *matrix(const json_t *value, bn_transform move) {
    bn_transform own;
    for (size_t i = 0; i < 12; i++)
        own.rows[i % 3][i / 3] = json_number_value(json_array_get(value, i / 3 * 4 + i % 3));
    own = bn_transform_then(bn_transform_between(move, own), move);
    json_t *numbers = json_array();
    for (size_t i = 0; i < 16; i++)
        json_array_append_new(numbers, tidy(i % 4 < 3 ? own.rows[i % 4][i / 4] : i == 15));
    return numbers;
}

/* A lamp's own size is not here: it is that of a real fitting, whatever the model's unit. */
static const struct {
    const char *section, *key;
    mover *move;
} PLACED_EDITS[] = {
    {"lamps", "position", point},    {"lamps", "direction", direction}, {"planes", "center", point},
    {"planes", "normal", direction}, {"planes", "width", length},       {"planes", "depth", length},
    {"planes", "spacing", length},   {"objects", "matrix", matrix},
};

static const struct {
    const char *key;
    mover *move;
} PLACED_IN_CAMERA[] = {
    {"position", point}, {"target", point},  {"up", direction}, {"ymag", length},
    {"focus_m", length}, {"near_m", length}, {"far_m", length}, {"section_height", height},
};

json_t *bn_follow_edits(const json_t *edits, const json_t *before, bn_transform move) {
    if (bn_transform_is_identity(move)) return json_incref((json_t *)edits);
    json_auto_t *moved = json_deep_copy(edits);
    for (size_t i = 0; i < BN_COUNT(PLACED_EDITS); i++) {
        const char *section = PLACED_EDITS[i].section, *key = PLACED_EDITS[i].key, *name = NULL;
        json_t *entry = NULL;
        json_object_foreach (json_object_get(moved, section), name, entry) {
            const json_t *value = json_object_get(entry, key);
            const json_t *old = json_object_get(json_object_get(before, section), name);
            if (value && (!before || json_equal(value, json_object_get(old, key))))
                json_object_set_new(entry, key, PLACED_EDITS[i].move(value, move));
        }
    }
    return json_incref(bn_edits_check(moved, &(bn_error){0}) ? moved : (json_t *)edits);
}

static bool is_vertical(const double v[3]) { return hypot(v[0], v[2]) <= 1e-3 * fabs(v[1]); }

json_t *bn_follow_camera(const json_t *camera, bn_transform move) {
    json_t *moved = json_copy((json_t *)camera);
    if (bn_transform_is_identity(move)) return moved;
    for (size_t i = 0; i < BN_COUNT(PLACED_IN_CAMERA); i++) {
        const char *key = PLACED_IN_CAMERA[i].key;
        const json_t *value = json_object_get(camera, key);
        if (value && !json_is_null(value))
            json_object_set_new(moved, key, PLACED_IN_CAMERA[i].move(value, move));
    }
    double up[3], from[3], sight[3];
    read_vector(json_object_get(camera, "up"), up);
    read_vector(json_object_get(moved, "position"), from);
    read_vector(json_object_get(moved, "target"), sight);
    for (size_t i = 0; i < 3; i++) sight[i] -= from[i];
    if (is_vertical(up) && up[1] > 0 && !is_vertical(sight))
        json_object_set(moved, "up", json_object_get(camera, "up"));
    return moved;
}
