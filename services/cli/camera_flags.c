#include "services/cli/camera_flags.h"

#include <glib.h>
#include <stdlib.h>

#include "shared/base/flags.h"

/* `form` shows how many numbers the flag takes: "X,Y". */
static json_t *numbers(const char *flag, const char *form, const char *text) {
    g_auto(GStrv) words = g_strsplit(text, ",", -1), names = g_strsplit(form, ",", -1);
    json_t *list = json_array();
    bool ok = g_strv_length(words) == g_strv_length(names);
    for (char **word = words; ok && *word; word++) {
        char *end = NULL;
        double number = strtod(g_strstrip(*word), &end);
        ok = end != *word && !*end && json_array_append_new(list, json_real(number)) == 0;
    }
    if (!ok) bn_usage_error("--%s takes the numbers %s, not '%s'", flag, form, text);
    return list;
}

static void set_vector(json_t *camera, const char *key, const char *text) {
    if (text) json_object_set_new(camera, key, numbers(key, "X,Y,Z", text));
}

static void set_number(json_t *camera, const char *key, double number) {
    if (!isnan(number)) json_object_set_new(camera, key, json_real(number));
}

json_t *bn_camera_flags_json(const bn_camera_flags *given) {
    json_t *camera = json_object();
    if (given->name && json_object_set_new(camera, "name", json_string(given->name)) != 0)
        bn_usage_error("the camera's name is not valid UTF-8");
    set_vector(camera, "position", given->position);
    set_vector(camera, "target", given->target);
    set_vector(camera, "up", given->up);
    if (given->projection >= 0) {
        g_auto(GStrv) words = g_strsplit(BN_PROJECTIONS, "|", -1);
        json_object_set_new(camera, "projection", json_string(words[given->projection]));
    }
    if (given->shift) {
        json_auto_t *shift = numbers("shift", "X,Y", given->shift);
        json_object_set(camera, "shift_x", json_array_get(shift, 0));
        json_object_set(camera, "shift_y", json_array_get(shift, 1));
    }
    if (given->level) json_object_set_new(camera, "level", json_true());
    set_number(camera, "focal_mm", given->focal_mm);
    set_number(camera, "ymag", given->height_m / 2);
    set_number(camera, "f_stop", given->f_stop);
    set_number(camera, "focus_m", given->focus_m);
    set_number(camera, "near_m", given->near_m);
    set_number(camera, "far_m", given->far_m);
    return camera;
}
