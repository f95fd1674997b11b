/* Shape keys at their settings, and skins with their bones where the models put them. */
#include <stdlib.h>

#include "services/importer/fbx/document.h"

/* Both kinds of deformer list the vertices that they move, and `width` numbers for each. */
typedef struct {
    bn_fbx_array vertices, values;
    size_t count;
} influence;

static bool read_influence(bn_fbx *fbx, const bn_fbx_object *object, const char *values,
                           size_t width, influence *out, bn_error *err) {
    *out = (influence){0};
    bool ok = bn_fbx_read_array(&fbx->tree, object->record, "Indexes", &out->vertices, err) &&
              bn_fbx_read_array(&fbx->tree, object->record, values, &out->values, err);
    out->count = MIN(out->vertices.count, out->values.count / width);
    return ok;
}

static void free_influence(influence *i) {
    free(i->vertices.values);
    free(i->values.values);
}

static bool add_shape(bn_fbx *fbx, const bn_fbx_object *shape, double weight, bn_vertices *vertices,
                      bn_error *err) {
    if (weight == 0) return true;
    influence offsets;
    bool ok = read_influence(fbx, shape, "Vertices", 3, &offsets, err);
    for (size_t i = 0; i < offsets.count; i++) {
        uint32_t vertex = bn_index_of(offsets.vertices.values[i]);
        for (int axis = 0; vertex < vertices->positions.count && axis < 3; axis++)
            vertices->positions.items[vertex].at[axis] +=
                weight * offsets.values.values[3 * i + axis];
    }
    free_influence(&offsets);
    return ok;
}

/* A channel passes through its shapes in turn, and reaches each at that one's full weight. */
static double weight_of_shape(bn_fbx_array full, size_t shape, size_t count, double percent) {
    if (full.count != count) return shape + 1 == count ? percent / 100 : 0;
    double before = shape > 0 ? full.values[shape - 1] : 0, own = full.values[shape];
    if (percent > own && shape + 1 < count)
        return (shape + 2 == count ? 1 : percent < full.values[shape + 1]) *
               (full.values[shape + 1] - percent) / (full.values[shape + 1] - own);
    return (percent > before || shape == 0) && own != before ? (percent - before) / (own - before)
                                                             : 0;
}

static bool apply_channel(bn_fbx *fbx, const bn_fbx_object *channel, bn_vertices *vertices,
                          bn_error *err) {
    double percent =
        bn_fbx_number(bn_fbx_own_property(channel->record, "DeformPercent"), BN_FBX_FIRST_VALUE,
                      bn_fbx_number(bn_fbx_child(channel->record, "DeformPercent"), 0, 0));
    size_t count = 0;
    for (size_t i = 0; i < channel->inputs.count; i++)
        count += bn_fbx_is(channel->inputs.items[i].object, "Geometry", "Shape");
    bn_fbx_array full;
    bool ok = bn_fbx_read_array(&fbx->tree, channel->record, "FullWeights", &full, err);
    for (size_t i = 0, shape = 0; ok && i < channel->inputs.count; i++)
        if (bn_fbx_is(channel->inputs.items[i].object, "Geometry", "Shape"))
            ok = add_shape(fbx, channel->inputs.items[i].object,
                           weight_of_shape(full, shape++, count, percent), vertices, err);
    free(full.values);
    return ok;
}

/* A cluster's Transform takes the model to its bone, as they were when they were bound. */
static bool add_cluster(bn_fbx *fbx, const bn_fbx_object *cluster, bn_blend *blends, size_t count,
                        bn_error *err) {
    const bn_fbx_object *bone = bn_fbx_first_input(cluster, "Model", NULL);
    bn_fbx_array columns = {0};
    influence weights;
    bool ok = read_influence(fbx, cluster, "Weights", 1, &weights, err) &&
              bn_fbx_read_array(&fbx->tree, cluster->record, "Transform", &columns, err);
    if (bone && bone->place && columns.count >= 16) {
        bn_affine to_bone = bn_affine_from_columns(columns.values),
                  pose = bn_affine_multiply(&bone->place->world, &to_bone);
        for (size_t i = 0; i < weights.count; i++) {
            uint32_t vertex = bn_index_of(weights.vertices.values[i]);
            if (vertex < count) bn_blend_add(&blends[vertex], &pose, weights.values.values[i]);
        }
    }
    free(columns.values);
    free_influence(&weights);
    return ok;
}

static bool apply_skin(bn_fbx *fbx, const bn_fbx_object *model, const bn_fbx_object *skin,
                       bn_vertices *vertices, bn_error *err) {
    size_t count = vertices->positions.count;
    g_autofree bn_blend *blends = bn_alloc(count, sizeof *blends);
    for (size_t i = 0; i < skin->inputs.count; i++)
        if (!add_cluster(fbx, skin->inputs.items[i].object, blends, count, err)) return false;
    bn_affine geometric = bn_fbx_geometric_transform(model);
    vertices->poses = bn_alloc(count, sizeof *vertices->poses);
    for (size_t i = 0; i < count; i++) {
        bn_affine pose = bn_blend_mean(&blends[i], &model->place->world);
        vertices->poses[i] = bn_affine_multiply(&pose, &geometric);
    }
    return true;
}

bool bn_fbx_deform(bn_fbx *fbx, const bn_fbx_object *model, const bn_fbx_object *geometry,
                   bn_vertices *vertices, bn_error *err) {
    for (size_t i = 0; i < geometry->inputs.count; i++) {
        const bn_fbx_object *keys = geometry->inputs.items[i].object;
        for (size_t k = 0; bn_fbx_is(keys, "Deformer", "BlendShape") && k < keys->inputs.count; k++)
            if (!apply_channel(fbx, keys->inputs.items[k].object, vertices, err)) return false;
    }
    const bn_fbx_object *skin = bn_fbx_first_input(geometry, "Deformer", "Skin");
    return !skin || apply_skin(fbx, model, skin, vertices, err);
}
