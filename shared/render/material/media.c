#include "shared/render/material/media.h"

static const float SAME_INDEX = 1e-3f;

/* Returns false if the ray was not known to be in it. */
static bool leave(bn_media *media, const bn_material *solid) {
    uint32_t at = media->count;
    while (at > 0 && media->solids[at - 1] != solid) at--;
    if (at == 0) return false;
    for (; at < media->count; at++) media->solids[at - 1] = media->solids[at];
    media->count--;
    return true;
}

/* Changes the media, and returns the index before the face. */
static float go_through(bn_media *media, bn_solid_face face) {
    float before = bn_media_index(media);
    if (!face.leaving) {
        if (face.touched) leave(media, face.touched);
        if (media->count == BN_MAX_NESTING) leave(media, media->solids[0]);
        media->solids[media->count++] = face.material;
        return before;
    }
    if (leave(media, face.material)) return before;
    /* The ray began in this solid, or entered it by a face of another material. */
    if (media->count > 0) media->count--;
    return face.material->factors.ior;
}

bn_boundary bn_media_cross(const bn_media *media, bn_solid_face face, bool unbent, float cosine,
                           bn_media *beyond) {
    *beyond = *media;
    float before = go_through(beyond, face), after = bn_media_index(beyond), eta = after / before;
    if (fabsf(eta - 1) < SAME_INDEX) return (bn_boundary){1, true, cosine, 1};
    if (!unbent) {
        bn_media_redirect(beyond);
        return (bn_boundary){eta};
    }
    beyond->ray_index = bn_min(media->ray_index, bn_min(before, after));
    float sine = bn_sine_from_cosine(cosine) * beyond->ray_index; /* Times any index: Snell. */
    beyond->stretch = cosine / bn_max(bn_sine_from_cosine(sine / after), 1e-6f);
    /* Of rays that were scattered within a solid, total reflection keeps back all but this share.
     */
    float escaping = bn_square(beyond->ray_index / media->ray_index);
    return (bn_boundary){eta, true, bn_sine_from_cosine(sine / before), escaping};
}
