#include "services/gateway/stills/order.h"

#include <math.h>

#include "services/gateway/base/fields.h"
#include "services/gateway/workspace/framing.h"
#include "services/gateway/workspace/look.h"
#include "shared/base/clock.h"
#include "shared/base/limits.h"

enum { MOST_SAMPLES_UNTIL_CLEAN = 1024 };

/* A request's other fields are settings. */
static const bn_field FIELDS[] = {
    {"view", BN_FIELD_NAME, .nullable = true},
    {"option", BN_FIELD_NAME, .nullable = true},
    {"setup", BN_FIELD_NAME, .nullable = true, .label = "set-up"},
    {"camera", BN_FIELD_OBJECT, .nullable = true},
    {"size", BN_FIELD_WHOLE, 1, BN_MAX_PICTURE_SIDE, .nullable = true, .unit = "pixels"},
    {"spp", BN_FIELD_WHOLE, 1, BN_MAX_SAMPLES, .nullable = true, .label = "samples a pixel"},
    {"seconds", BN_FIELD_NUMBER, 0, 1e7, .nullable = true},
    {"clean", BN_FIELD_SWITCH},
    {"passes", BN_FIELD_SWITCH},
    {"wait_for_workers", BN_FIELD_WHOLE, 0, BN_MAX_WORKERS, .nullable = true},
    {0},
};
static const char *const LISTS[] = {"views", "options", "setups", NULL};
static const char *const SINGLES[] = {"view", "option", "setup"};

typedef struct {
    const bn_workspace_state *now;
    json_t *own, *lists, *settings; /* The request's fields. */
    bool for_lists;
    GHashTable *scenes; /* By option and set-up. */
    double now_s;
} planner;

bool bn_order_is_for_lists(const json_t *request) {
    json_auto_t *lists = bn_json_pick(request, LISTS);
    return json_object_size(lists) > 0;
}

static bool check_list(const json_t *list, const char *key, bn_error *err) {
    if (!list) return true;
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    bool ok = json_is_array(list);
    for (size_t i = 0; ok && i < json_array_size(list); i++) {
        const char *name = json_string_value(json_array_get(list, i));
        ok = name && g_hash_table_add(seen, (char *)name);
    }
    return ok || bn_fail(err, "%s must be a list of different names", key);
}

static size_t count_of(const planner *p, size_t axis) {
    return MAX(json_array_size(json_object_get(p->lists, LISTS[axis])), 1);
}

static const char *name_at(const planner *p, size_t axis, size_t index) {
    return json_string_value(json_array_get(json_object_get(p->lists, LISTS[axis]), index))
               ?: bn_json_string_at(p->own, SINGLES[axis]);
}

static bool check_request(const planner *p, bn_error *err) {
    if (json_object_get(p->settings, "target_spp") ||
        json_object_get(p->settings, "samples_per_worker"))
        return bn_fail(err, "a still takes spp instead of target_spp or samples_per_worker");
    if (!bn_fields_check(FIELDS, p->own, err)) return false;
    if (bn_json_has_number(p->own, "size") &&
        (json_object_get(p->settings, "width") || json_object_get(p->settings, "height")))
        return bn_fail(err, "give a size or a width and height, not both");
    double count = 1;
    for (size_t axis = 0; LISTS[axis]; axis++) {
        const json_t *list = json_object_get(p->lists, LISTS[axis]);
        if (!check_list(list, LISTS[axis], err)) return false;
        if (list && bn_json_string_at(p->own, SINGLES[axis]))
            return bn_fail(err, "give %s or %s, not both", SINGLES[axis], LISTS[axis]);
        count *= (double)count_of(p, axis);
    }
    return count <= BN_MAX_STILLS_AN_ORDER ||
           bn_fail(err, "that makes %.0f pictures, and the most at once is %d", count,
                   BN_MAX_STILLS_AN_ORDER);
}

/* The request's settings, with the sides that follow from the picture's shape. */
static json_t *with_size(const planner *p, const bn_framing *framing) {
    bool panorama = framing->camera.projection == BN_PANORAMA;
    double aspect = panorama ? 2 : (double)framing->settings.width / framing->settings.height;
    double width = bn_json_number_at(p->settings, "width"),
           height = bn_json_number_at(p->settings, "height");
    double size = bn_json_number_at(p->own, "size") * (panorama ? 2 : 1);
    if (size) {
        double largest = floor(sqrt(BN_MAX_PICTURE_PIXELS * fmax(aspect, 1 / aspect))) - 1;
        *(aspect >= 1 ? &width : &height) = fmin(size, fmin(largest, BN_MAX_PICTURE_SIDE));
    }
    if (panorama && !width && !height) width = framing->settings.width;
    json_t *settings = json_copy(p->settings);
    /* In a plain order, a side that is left out is the live picture's. */
    if (!(size || panorama || framing->names.view || p->for_lists) || (!width && !height))
        return settings;
    json_object_update_missing_new(
        settings, json_pack("{sf sf}", "width", width ?: fmax(round(height * aspect), 1), "height",
                            height ?: fmax(round(width / aspect), 1)));
    return settings;
}

static bool apply_request(const planner *p, bn_framing *framing, bn_error *err) {
    const json_t *camera = json_object_get(p->own, "camera");
    if (json_object_size(camera) > 0) {
        if (!bn_viewpoint_change(&framing->camera, camera, p->now->scene->model->manifest, err))
            return false;
        framing->settings.exposure_hold = NAN;
    }
    framing->settings.quality = BN__GOAL__QUALITY__FINAL;
    framing->settings.noise_target = NAN;
    if (framing->names.view || p->for_lists) framing->settings.pass = BN__PASS__BEAUTY;
    json_auto_t *settings = with_size(p, framing);
    return bn_settings_change(&framing->settings, settings, BN_MAX_PICTURE_PIXELS, err);
}

/* Borrowed. */
static bn_edited_scene *scene_for(const planner *p, const bn_framing *framing, bn_error *err) {
    g_autofree char *key = g_strjoin("\n", framing->names.option, framing->names.setup, NULL);
    bn_edited_scene *scene = g_hash_table_lookup(p->scenes, key);
    if (scene) return scene;
    scene = bn_framing_scene(p->now, framing, err);
    if (scene) g_hash_table_insert(p->scenes, g_steal_pointer(&key), scene);
    return scene;
}

static json_t *goal_of(const planner *p) {
    bool clean = json_is_true(json_object_get(p->own, "clean"));
    double seconds = bn_json_number_at(p->own, "seconds"), spp = bn_json_number_at(p->own, "spp");
    if (!spp)
        spp = clean     ? MOST_SAMPLES_UNTIL_CLEAN
              : seconds ? BN_MAX_SAMPLES
                        : bn_settings_target(&p->now->settings, p->now->workers);
    return json_pack("{si sf sb si}", "spp", (int)spp, "seconds", seconds, "clean", clean,
                     "wait_for_workers", (int)bn_json_number_at(p->own, "wait_for_workers"));
}

static json_t *record_of(const planner *p, const bn_framing *framing, bn_edited_scene *scene) {
    bn_choice names = framing->names;
    if (!names.setup) names.setup = bn_design_setup_in_use(&scene->design, scene->edits);
    const json_t *passes = json_object_get(p->own, "passes");
    json_t *snapshot = bn_snapshot_json(&(bn_snapshot){scene, framing->camera, framing->settings});
    return json_pack(
        "{ss ss ss ss ss? ss ss? sf so si sb so si ss so}", "id", bn_id_random().text, "name",
        bn_still_name_of(scene->name.text, names.view, names.option, names.setup).text, "scene",
        scene->name.text, "scene_id", scene->scene_id.text, "view", names.view, "option",
        names.option, "setup", names.setup, "ordered_s", p->now_s, "goal", goal_of(p), "workers",
        (int)p->now->workers, "passes", passes ? json_is_true(passes) : !p->for_lists, "state",
        bn_still_state_json(BN_STILL_QUEUED), "version", 1, "subject",
        bn_snapshot_subject(snapshot).text, "snapshot", snapshot);
}

static bool plan_one(const planner *p, bn_choice choice, GPtrArray *orders, bn_error *err) {
    bn_framing framing;
    if (!bn_framing_of(p->now, choice, &framing, err) || !apply_request(p, &framing, err))
        return false;
    bn_edited_scene *scene = scene_for(p, &framing, err);
    if (!scene) return false;
    bn_still_order order = {record_of(p, &framing, scene), bn_edited_scene_retain(scene)};
    g_ptr_array_add(orders, g_memdup2(&order, sizeof order));
    return true;
}

/* Views change fastest, so that the renderers prepare each option and set-up once. */
static bool plan_all(const planner *p, GPtrArray *orders, bn_error *err) {
    size_t views = count_of(p, 0), options = count_of(p, 1), setups = count_of(p, 2);
    for (size_t i = 0; i < views * options * setups; i++) {
        bn_choice choice = {name_at(p, 0, i % views), name_at(p, 1, i / views / setups),
                            name_at(p, 2, i / views % setups)};
        if (!plan_one(p, choice, orders, err)) return false;
    }
    return true;
}

static void free_order(void *value) {
    bn_still_order *order = value;
    json_decref(order->record);
    bn_edited_scene_release(order->scene);
    g_free(order);
}

static void release_scene(void *scene) { bn_edited_scene_release(scene); }

GPtrArray *bn_order_plan(const bn_workspace_state *now, const json_t *request, bn_error *err) {
    json_auto_t *settings = request ? json_copy((json_t *)request) : json_object();
    json_auto_t *lists = bn_json_take(settings, LISTS), *own = json_object();
    for (const bn_field *field = FIELDS; field->name; field++)
        json_object_update_new(own, bn_json_take(settings, (const char *[]){field->name, NULL}));
    g_autoptr(GHashTable) scenes =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, release_scene);
    planner p = {
        now, own, lists, settings, json_object_size(lists) > 0, scenes, bn_clock_s(CLOCK_REALTIME)};
    g_autoptr(GPtrArray) orders = g_ptr_array_new_with_free_func(free_order);
    return check_request(&p, err) && plan_all(&p, orders, err) ? g_steal_pointer(&orders) : NULL;
}
