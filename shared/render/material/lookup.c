#include "shared/render/material/lookup.h"

#include <pthread.h>
#include <string.h>

#include "shared/base/color.h"

/* From a byte to its linear value, for sRGB and for linear texels. */
static float decoded[2][256];

static void fill_decoded(void) {
    for (int i = 0; i < 256; i++) {
        decoded[BN_TEXELS_LINEAR][i] = (float)i / 255;
        decoded[BN_TEXELS_SRGB][i] = bn_srgb_decode((float)i / 255);
    }
}

static void prepare_decoded(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, fill_decoded);
}

bn_lookup bn_lookup_make(const Bn__TextureUse *use, const bn_scene *scene) {
    prepare_decoded();
    if (!use || scene->textures[use->texture].format == BN_TEXELS_FLOAT) return (bn_lookup){0};
    bn_lookup lookup = {&scene->textures[use->texture],
                        use->uv_set > 0,
                        use->wrap_u,
                        use->wrap_v,
                        use->nearest,
                        {1, 0, 0, 0, 1, 0},
                        .keeps_normals = use->keeps_normals};
    if (use->n_transform == 6) memcpy(lookup.transform, use->transform, sizeof lookup.transform);
    return lookup;
}

bn_lookup bn_lookup_make_sized(const bn_texture *texture, float width_m, float rotation_deg) {
    prepare_decoded();
    float across = 1 / bn_max(width_m, 1e-6f);
    float down = across * (float)texture->levels[0].width / (float)texture->levels[0].height;
    float cosine = cosf(bn_radians(rotation_deg)), sine = sinf(bn_radians(rotation_deg));
    return (bn_lookup){
        texture, .in_metres = true,
        .transform = {across * cosine, -across * sine, 0, down * sine, down * cosine, 0}};
}

/* From where the file puts the mesh, so that the texture runs on over its neighbours, and goes
 * with it when an edit moves it. */
static void project_corners(const bn_mesh_point *point, bn_vec2 uvs[3]) {
    const double *m = point->part->instance->transform;
    bn_vec3 at[3];
    for (int i = 0; i < 3; i++)
        at[i] = bn_transformed(m, point->part->mesh->positions[point->corners[i]]);
    bn_vec3 normal = bn_cross(bn_sub(at[1], at[0]), bn_sub(at[2], at[0])), size = bn_abs(normal);
    /* The weights keep rounding from choosing between the axes of a face at 45 degrees. */
    bool level = size.y * 1.02f >= bn_max(size.x, size.z), faces_z = size.z * 1.01f >= size.x;
    for (int i = 0; i < 3; i++) {
        if (level)
            uvs[i] = (bn_vec2){at[i].x, at[i].z};
        else if (faces_z)
            uvs[i] = (bn_vec2){normal.z < 0 ? -at[i].x : at[i].x, -at[i].y};
        else
            uvs[i] = (bn_vec2){normal.x < 0 ? at[i].z : -at[i].z, -at[i].y};
    }
}

void bn_lookup_corners(const bn_lookup *lookup, const bn_mesh_point *point, bn_vec2 uvs[3]) {
    if (bn_lookup_is_projected(lookup, point->part)) {
        project_corners(point, uvs);
        return;
    }
    const bn_mesh *mesh = point->part->mesh;
    const bn_vec2 *set = mesh->uvs[lookup->uv_set] ? mesh->uvs[lookup->uv_set] : mesh->uvs[0];
    for (int i = 0; i < 3; i++) uvs[i] = set ? set[point->corners[i]] : (bn_vec2){0, 0};
    if (!lookup->in_metres) return;
    float metres = point->part->instance->uv_metres;
    for (int i = 0; i < 3; i++) uvs[i] = (bn_vec2){uvs[i].x * metres, uvs[i].y * metres};
}

/* A slope goes by the transform's transpose. Green is up, where v shrinks. */
bn_vec3 bn_lookup_turn_normal(const bn_lookup *lookup, bn_vec3 normal) {
    if (lookup->keeps_normals) return normal;
    const float *m = lookup->transform;
    bn_vec3 right = bn_normalize_or(bn_v3(m[0], -m[1], 0), bn_v3(1, 0, 0));
    bn_vec3 up = bn_normalize_or(bn_v3(-m[3], m[4], 0), bn_v3(0, 1, 0));
    return bn_out_of_frame((bn_frame){right, up, bn_v3(0, 0, 1)}, normal);
}

/* The coarsest level whose texels are no larger than `area`, a fraction of the whole image. */
static const bn_texture_level *level_for(const bn_texture *texture, float area) {
    float texels = area * (float)texture->levels[0].width * (float)texture->levels[0].height;
    uint32_t count = (uint32_t)bn_clamp(texels, 1, 1e9f);
    uint32_t level = (uint32_t)(31 - __builtin_clz(count)) / 2;
    return &texture->levels[level < texture->level_count ? level : texture->level_count - 1];
}

static float fraction_of(float x) {
    float part = x - (float)(int32_t)bn_clamp(x, -1e9f, 1e9f);
    return part < 0 ? part + 1 : part;
}

/* Two neighbouring texels along one axis, and the weight of the second. */
typedef struct {
    uint32_t first, second;
    float weight;
} texel_pair;

static inline texel_pair texels_around(float at, uint32_t size, Bn__TextureUse__Wrap wrap,
                                       bool nearest) {
    bool repeats = wrap == BN__TEXTURE_USE__WRAP__REPEAT;
    if (repeats) at = fraction_of(at);
    if (wrap == BN__TEXTURE_USE__WRAP__MIRROR) at = 1 - fabsf(2 * fraction_of(at / 2) - 1);
    float shifted = bn_clamp(at, 0, 1) * (float)size + 0.5f;
    uint32_t next = (uint32_t)shifted, last = size - 1;
    float weight = shifted - (float)next;
    return (texel_pair){next > 0 ? next - 1 : (repeats ? last : 0),
                        next <= last ? next : (repeats ? 0 : last),
                        nearest ? (float)(weight >= 0.5f) : weight};
}

static inline void add_texel(bn_rgba *sum, const uint8_t *texel, const float *decode,
                             float weight) {
    bn_vec3 rgb = bn_v3(decode[texel[0]], decode[texel[1]], decode[texel[2]]);
    sum->rgb = bn_add_scaled(sum->rgb, rgb, weight);
    sum->alpha += (float)(255 - texel[3]) * weight; /* Inverted, so that opaque stays exactly 1. */
}

bn_rgba bn_lookup_filter(const bn_lookup *lookup, const bn_mesh_point *point) {
    bn_vec2 uvs[3];
    bn_lookup_corners(lookup, point, uvs);
    bn_vec2 a = {uvs[1].x - uvs[0].x, uvs[1].y - uvs[0].y};
    bn_vec2 b = {uvs[2].x - uvs[0].x, uvs[2].y - uvs[0].y};
    float u = uvs[0].x + a.x * point->weights.x + b.x * point->weights.y;
    float v = uvs[0].y + a.y * point->weights.x + b.y * point->weights.y;
    const float *m = lookup->transform;
    float area = point->coverage * fabsf((a.x * b.y - a.y * b.x) * (m[0] * m[4] - m[1] * m[3]));
    const bn_texture_level *level = level_for(lookup->texture, area);

    texel_pair x =
        texels_around(m[0] * u + m[1] * v + m[2], level->width, lookup->wrap_u, lookup->nearest);
    texel_pair y =
        texels_around(m[3] * u + m[4] * v + m[5], level->height, lookup->wrap_v, lookup->nearest);
    const uint8_t(*texels)[4] = (const uint8_t(*)[4])level->texels;
    size_t upper = (size_t)y.first * level->width, lower = (size_t)y.second * level->width;
    const float *decode = decoded[lookup->texture->format];
    bn_rgba sum = {0};
    add_texel(&sum, texels[upper + x.first], decode, (1 - x.weight) * (1 - y.weight));
    add_texel(&sum, texels[upper + x.second], decode, x.weight * (1 - y.weight));
    add_texel(&sum, texels[lower + x.first], decode, (1 - x.weight) * y.weight);
    add_texel(&sum, texels[lower + x.second], decode, x.weight * y.weight);
    sum.alpha = bn_max(1 - sum.alpha / 255, 0);
    return sum;
}
