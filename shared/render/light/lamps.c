#include "shared/render/light/lamps.h"

#include <glib.h>
#include <stdlib.h>
#include <string.h>

#include "shared/base/memory.h"
#include "shared/base/message.h"
#include "shared/scene/profile.h"
#include "shared/scene/values.h"

static const float SLACK = 1.001f; /* On a lamp's size, against rounding at its edge. */

typedef struct {
    bn_lamps *lamps;
    const Bn__Vec3 *origin;
    bn_blob_source source;
} opening;

static bool find_profile(const opening *work, const Bn__BlobRef *ref, bn_lamp_profile *out,
                         bn_error *err) {
    bn_lamps *lamps = work->lamps;
    bn_loaded_profile *loaded = lamps->profiles, *end = loaded + lamps->profile_count;
    while (loaded < end && memcmp(loaded->ref->hash.data, ref->hash.data, BN_HASH_BYTES) != 0)
        loaded++;
    if (loaded == end) {
        bn_blob *blob = work->source.get(work->source.context, ref, err);
        if (!blob) return false;
        lamps->profiles[lamps->profile_count++] = (bn_loaded_profile){blob, ref};
        Bn__Profile *table = bn_profile_open(blob, err);
        if (!table) return false;
        loaded->profile = bn_lamp_profile_make(table);
    }
    *out = loaded->profile;
    return true;
}

static bool add(const opening *work, const Bn__Lamp *settings, float gain, bn_error *err) {
    bn_lamps *lamps = work->lamps;
    bool directional = settings->kind == BN__LAMP__KIND__DIRECTIONAL;
    bn_lamp_profile profile = {0};
    if (settings->profile && !directional && !find_profile(work, settings->profile, &profile, err))
        return false;
    bn_lamp lamp =
        bn_lamp_make(settings, bn_vec3_between(work->origin, settings->position), gain, profile);
    if (bn_is_black(lamp.candela)) return true;
    if (directional)
        lamps->suns[lamps->sun_count++] =
            (bn_sun){bn_negate(lamp.frame.z), lamp.candela,
                     bn_cap_of(bn_radians(bn_clamp(settings->angle_deg, 0, 180)) / 2), lamp.group};
    else
        lamps->items[lamps->count++] = lamp;
    return true;
}

/* An edit replaces the scene's lamp of its name, or else is added. */
static bool add_all(const opening *work, const Bn__Manifest *manifest, const Bn__Lighting *lighting,
                    bn_error *err) {
    g_autoptr(GHashTable) pending = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < lighting->n_lamps; i++)
        g_hash_table_insert(pending, lighting->lamps[i]->name, lighting->lamps[i]);
    for (size_t i = 0; i < manifest->n_lamps; i++) {
        const Bn__Lamp *lamp = manifest->lamps[i], *edit = g_hash_table_lookup(pending, lamp->name);
        g_hash_table_remove(pending, lamp->name);
        if (!add(work, edit ?: lamp, lighting->lamp_gain, err)) return false;
    }
    for (size_t i = 0; i < lighting->n_lamps; i++)
        if (g_hash_table_contains(pending, lighting->lamps[i]->name) &&
            !add(work, lighting->lamps[i], 1, err))
            return false;
    return true;
}

static void index_surfaces(bn_lamps *lamps) {
    g_autofree bn_light_bounds *bounds = bn_alloc(lamps->count, sizeof *bounds);
    uint32_t count = 0;
    lamps->box = (bn_mesh_box){bn_splat(INFINITY), bn_splat(-INFINITY)};
    for (uint32_t i = 0; i < lamps->count; i++) {
        bn_lamp lamp = lamps->items[i];
        if (lamp.shape == BN_LAMP_POINT) continue;
        lamps->any_large |= lamp.large;
        lamps->items[i] = lamps->items[count];
        lamps->items[count] = lamp;
        float radius = bn_lamp_bounds(&lamp).radius;
        bounds[count++] = (bn_light_bounds){lamp.position, radius, {0, 1, 0}, .intensity = 1};
        bn_vec3 reach = bn_add_scaled(bn_splat(SLACK * radius), bn_abs(lamp.position), 1e-6f);
        lamps->box = (bn_mesh_box){bn_lowest(lamps->box.low, bn_sub(lamp.position, reach)),
                                   bn_highest(lamps->box.high, bn_add(lamp.position, reach))};
    }
    lamps->surfaces = bn_light_tree_build(bounds, count);
}

bool bn_lamps_open(bn_lamps *lamps, const Bn__Manifest *manifest, const Bn__Lighting *lighting,
                   const Bn__Vec3 *origin, bn_blob_source source, bn_error *err) {
    size_t most = manifest->n_lamps + lighting->n_lamps;
    *lamps = (bn_lamps){.items = bn_alloc(most, sizeof(bn_lamp)),
                        .suns = bn_alloc(most + 1, sizeof(bn_sun)),
                        .profiles = bn_alloc(most, sizeof(bn_loaded_profile))};
    if (!add_all(&(opening){lamps, origin, source}, manifest, lighting, err)) return false;
    index_surfaces(lamps);
    return true;
}

void bn_lamps_close(bn_lamps *lamps) {
    for (uint32_t i = 0; i < lamps->profile_count; i++) {
        bn_blob_release(lamps->profiles[i].blob);
        bn_message_free((Bn__Profile *)lamps->profiles[i].profile.table);
    }
    bn_light_tree_free(&lamps->surfaces);
    free(lamps->items);
    free(lamps->suns);
    free(lamps->profiles);
}

static void search_node(const bn_tree_node *nodes, int32_t index, const bn_lamp_search *search) {
    const bn_tree_node *node = &nodes[index];
    bn_lamp_search ray = *search;
    uint32_t met[BN_TREE_WIDTH], lanes = 0;
    for (int i = 0; i < BN_TREE_WIDTH; i++) {
        bn_vec3 offset =
            bn_sub(bn_v3(node->center[0][i], node->center[1][i], node->center[2][i]), ray.origin);
        float nearest = bn_clamp(bn_dot(offset, ray.direction), ray.near, ray.far);
        bn_vec3 miss = bn_add_scaled(offset, ray.direction, -nearest);
        met[i] = bn_dot(miss, miss) < bn_square(SLACK * node->radius[i]);
    }
    for (int i = 0; i < BN_TREE_WIDTH; i++) lanes |= met[i] << i;
    for (; lanes; lanes &= lanes - 1) {
        int i = __builtin_ctz(lanes);
        if (node->children[i] >= 0)
            search_node(nodes, node->children[i], search);
        else
            search->visit(search->context, (uint32_t)~node->children[i]);
    }
}

/* Lamps mostly hang at one height, which few rays reach, and which the tree's spheres fit badly. */
void bn_lamps_search(const bn_lamps *lamps, const bn_lamp_search *search) {
    bn_vec3 d = search->direction, inverse = bn_v3(1 / d.x, 1 / d.y, 1 / d.z);
    bn_vec3 first = bn_mul(bn_sub(lamps->box.low, search->origin), inverse);
    bn_vec3 second = bn_mul(bn_sub(lamps->box.high, search->origin), inverse);
    bn_lamp_search within = *search;
    within.near = bn_max(bn_max_component(bn_lowest(first, second)) / SLACK, search->near);
    within.far =
        bn_min(-bn_max_component(bn_negate(bn_highest(first, second))) * SLACK, search->far);
    if (within.near <= within.far) search_node(lamps->surfaces.nodes, 0, &within);
}
