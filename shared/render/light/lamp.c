#include "shared/render/light/lamp.h"

#include "shared/scene/profile.h"
#include "shared/scene/values.h"

/* A fitting with a profile is large from this length on. A plain panel always is. */
static const float LARGE_FITTING_M = 0.3f, LEAST_SIZE_M = 1e-6f;
static const float DEGREES = 180 / BN_PI;

static bn_frame frame_of(const Bn__Lamp *settings) {
    bn_vec3 direction = bn_normalize_or(bn_vec3_of(settings->direction), bn_v3(0, -1, 0));
    bn_vec3 level = bn_cross(bn_v3(0, 1, 0), direction);
    bn_vec3 across = bn_length(level) > 1e-4f ? level : bn_v3(1, 0, 0);
    if (settings->across) across = bn_vec3_of(settings->across);
    bn_vec3 c90 = bn_normalize_or(bn_cross(across, direction), bn_frame_around(direction).x);
    return (bn_frame){bn_cross(direction, c90), c90, direction};
}

static void set_flat(bn_lamp *lamp, bool round, float width, float height) {
    bool wide = width >= height;
    lamp->shape = round ? BN_LAMP_ELLIPSE : BN_LAMP_RECTANGLE;
    lamp->axes[!wide] = lamp->frame.x;
    lamp->axes[wide] = lamp->frame.y;
    lamp->radii[!wide] = bn_max(width, LEAST_SIZE_M) / 2;
    lamp->radii[wide] = bn_max(height, LEAST_SIZE_M) / 2;
    lamp->area = lamp->radii[0] * lamp->radii[1] * (round ? BN_PI : 4);
}

static void set_shape(bn_lamp *lamp, const Bn__Lamp *settings) {
    float radius = settings->radius;
    if (settings->kind == BN__LAMP__KIND__RECTANGLE || settings->kind == BN__LAMP__KIND__DISC) {
        set_flat(lamp, settings->kind == BN__LAMP__KIND__DISC, settings->width, settings->height);
        lamp->large = !lamp->profile.table || 2 * lamp->radii[0] >= LARGE_FITTING_M;
        lamp->beam = BN_BEAM_COSINE;
        if (!lamp->profile.table) lamp->candela = bn_scale(lamp->candela, lamp->area);
    } else if (radius >= LEAST_SIZE_M && settings->kind == BN__LAMP__KIND__SPOT) {
        set_flat(lamp, true, 2 * radius, 2 * radius);
    } else if (radius >= LEAST_SIZE_M) {
        lamp->shape = BN_LAMP_SPHERE;
        lamp->radii[0] = radius;
        lamp->area = BN_PI * radius * radius;
    }
}

static void set_cone(bn_lamp *lamp, const Bn__Lamp *settings) {
    float inner = cosf(bn_radians(settings->inner_cone_deg));
    float outer = cosf(bn_radians(settings->outer_cone_deg));
    lamp->beam = settings->smoothstep ? BN_BEAM_SMOOTH_CONE : BN_BEAM_CONE;
    lamp->cone_scale = 1 / bn_max(inner - outer, 1e-5f);
    lamp->cone_offset = -outer * lamp->cone_scale;
}

bn_lamp bn_lamp_make(const Bn__Lamp *settings, bn_vec3 position, float gain,
                     bn_lamp_profile profile) {
    bn_vec3 strength =
        bn_scale(bn_rgb_or(settings->color, bn_splat(1)), settings->intensity * gain);
    bn_lamp lamp = {
        .position = position,
        .frame = frame_of(settings),
        .candela = bn_highest(strength, bn_splat(0)),
        .cone_offset = 1,
        .inverse_range = settings->range > 0 ? 1 / settings->range : 0,
        .profile = profile,
        .group = settings->group,
        .hidden_from_camera = settings->hidden_from_camera,
    };
    set_shape(&lamp, settings);
    if (settings->kind == BN__LAMP__KIND__SPOT) set_cone(&lamp, settings);
    if (profile.table) lamp.beam = BN_BEAM_PROFILE;
    return lamp;
}

/* The tree takes a light to be at its brightest within `spread`, and then to fade as a cosine. */
bn_lamp_profile bn_lamp_profile_make(const Bn__Profile *table) {
    size_t count = table->n_gamma_deg;
    float peak = bn_profile_peak(table, 0, count), lit_deg = 0, bright_deg = 0;
    for (size_t g = 0; g < count; g++) {
        float brightest = bn_profile_peak(table, g, g + 1);
        if (brightest > 0) lit_deg = table->gamma_deg[g + 1 < count ? g + 1 : g];
        if (brightest >= 0.8f * peak) bright_deg = table->gamma_deg[g];
    }
    float spread_deg = bn_max(bright_deg, lit_deg - 90);
    bn_light_bounds bounds = {.spread = bn_radians(spread_deg),
                              .falloff = bn_radians(lit_deg - spread_deg)};
    /* A narrow beam's peak would draw samples to it from all the dim stray light around. */
    float open_sr = 2 * BN_PI * (1 - cosf(bounds.spread)) + BN_PI * bn_square(sinf(bounds.falloff));
    float mean = (float)bn_profile_lumens(table, 0, 180) / bn_max(open_sr, 1e-6f);
    bounds.intensity = sqrtf(peak * bn_min(mean, peak));
    return (bn_lamp_profile){table, bounds};
}

bn_light_bounds bn_lamp_bounds(const bn_lamp *lamp) {
    float corner = lamp->shape == BN_LAMP_RECTANGLE ? lamp->radii[1] : 0;
    bn_light_bounds bounds = {
        .center = lamp->position,
        .radius = sqrtf(bn_square(lamp->radii[0]) + bn_square(corner)),
        .axis = lamp->frame.z,
        .spread = BN_PI,
        .intensity = bn_mean(lamp->candela),
    };
    if (lamp->beam == BN_BEAM_PROFILE) {
        bounds.spread = lamp->profile.bounds.spread;
        bounds.falloff = lamp->profile.bounds.falloff;
        bounds.intensity *= lamp->profile.bounds.intensity;
    } else if (lamp->beam == BN_BEAM_COSINE) {
        bounds.spread = 0;
        bounds.falloff = BN_PI / 2;
    } else if (lamp->cone_scale > 0) {
        bounds.spread = acosf(bn_clamp(-lamp->cone_offset / lamp->cone_scale, -1, 1));
    }
    return bounds;
}

static float profile_towards(const bn_lamp *lamp, bn_vec3 out) {
    bn_vec3 local = bn_into_frame(lamp->frame, out);
    float gamma = bn_angle_of(sqrtf(local.x * local.x + local.y * local.y), local.z);
    float c = lamp->profile.table->n_c_deg > 1 ? BN_PI + bn_angle_of(-local.y, -local.x) : 0;
    return bn_profile_candela(lamp->profile.table, c * DEGREES, bn_min(gamma * DEGREES, 180));
}

/* What `candela` is multiplied by, for light that leaves that way and travels so far. */
static float factor_towards(const bn_lamp *lamp, bn_vec3 out, float distance) {
    float window = bn_max(1 - bn_square(bn_square(distance * lamp->inverse_range)), 0);
    float cosine = bn_dot(lamp->frame.z, out);
    float cone = bn_clamp(lamp->cone_offset + cosine * lamp->cone_scale, 0, 1);
    switch (lamp->beam) {
    case BN_BEAM_CONE: return window * cone * cone;
    case BN_BEAM_SMOOTH_CONE: return window * cone * cone * (3 - 2 * cone);
    case BN_BEAM_COSINE: return window * bn_max(cosine, 0);
    default: return window * profile_towards(lamp, out);
    }
}

/* A strip that is near is sampled evenly by the angle along it, so that most points fall on the
 * part that gives most light. */
typedef struct {
    float nearest, gap; /* Where along it the receiver is, and about how far from it. */
    float start, sweep; /* Radians. With no sweep it is sampled evenly by length. */
} strip_view;

static strip_view view_strip(const bn_lamp *lamp, bn_vec3 from) {
    const float least_aspect = 3, least_sweep = 0.5f;
    float reach = lamp->radii[0];
    if (lamp->shape != BN_LAMP_RECTANGLE || reach < least_aspect * lamp->radii[1])
        return (strip_view){0};
    bn_vec3 offset = bn_sub(from, lamp->position);
    float nearest = bn_dot(offset, lamp->axes[0]);
    bn_vec3 aside = bn_add_scaled(offset, lamp->axes[0], -nearest);
    float gap = sqrtf(bn_dot(aside, aside) + bn_square(lamp->radii[1]));
    float start = bn_angle_of(-reach - nearest, gap),
          sweep = bn_angle_of(reach - nearest, gap) - start;
    return (strip_view){nearest, gap, start, sweep >= least_sweep ? sweep : 0};
}

/* The density of a point so far along the longer axis, over that of even sampling. */
static float relative_density(const bn_lamp *lamp, strip_view view, float along) {
    if (view.sweep == 0) return 1;
    return 2 * lamp->radii[0] * view.gap /
           (view.sweep * (bn_square(view.gap) + bn_square(along - view.nearest)));
}

/* Along the two axes. */
static bn_vec2 point_on(const bn_lamp *lamp, strip_view view, bn_vec2 u) {
    if (lamp->shape == BN_LAMP_ELLIPSE) {
        bn_vec2 around = bn_circle_point(u.y);
        float out = sqrtf(u.x);
        return (bn_vec2){out * around.x * lamp->radii[0], out * around.y * lamp->radii[1]};
    }
    bn_vec2 point = {(2 * u.x - 1) * lamp->radii[0], (2 * u.y - 1) * lamp->radii[1]};
    if (view.sweep == 0) return point;
    bn_vec2 turn = bn_circle_point(0.5f + (view.start + u.x * view.sweep) / (2 * BN_PI));
    point.x = bn_clamp(view.nearest + view.gap * turn.y / turn.x, -lamp->radii[0], lamp->radii[0]);
    return point;
}

static float flat_pdf(const bn_lamp *lamp, float density, bn_vec3 direction, float distance) {
    float seen_area = lamp->area * fabsf(bn_dot(lamp->frame.z, direction));
    return lamp->large ? density * distance * distance / bn_max(seen_area, 1e-20f) : 0;
}

static bn_light_sample sample_sphere(const bn_lamp *lamp, bn_vec3 towards, float distance,
                                     bn_vec2 u) {
    float sine_squared = bn_min(bn_square(lamp->radii[0] / distance), 1);
    float cap =
        sine_squared / (1 + sqrtf(1 - sine_squared)); /* 1 - the cosine, without its loss. */
    bn_vec3 direction = bn_sample_cap(towards, cap, u);
    float factor = factor_towards(lamp, bn_negate(direction), distance);
    /* Up to its middle, so that no light escapes a shade that is smaller than the sphere. */
    return (bn_light_sample){direction, distance * (1 - u.x * cap) * (1 - BN_SHADOW_SHORTFALL),
                             bn_scale(lamp->candela, factor * 2 * BN_PI * cap / lamp->area),
                             .group = lamp->group};
}

bn_light_sample bn_lamp_sample(const bn_lamp *lamp, bn_vec3 from, bn_vec2 u) {
    bn_vec3 offset = bn_sub(lamp->position, from);
    float density = 1;
    if (lamp->shape == BN_LAMP_RECTANGLE || lamp->shape == BN_LAMP_ELLIPSE) {
        strip_view view = view_strip(lamp, from);
        bn_vec2 point = point_on(lamp, view, u);
        offset =
            bn_add_scaled(bn_add_scaled(offset, lamp->axes[0], point.x), lamp->axes[1], point.y);
        density = relative_density(lamp, view, point.x);
    }
    float squared = bn_dot(offset, offset), distance = sqrtf(squared);
    if (squared < 1e-24f) return (bn_light_sample){0};
    bn_vec3 direction = bn_scale(offset, 1 / distance);
    if (lamp->shape == BN_LAMP_SPHERE) return sample_sphere(lamp, direction, distance, u);
    float factor = factor_towards(lamp, bn_negate(direction), distance);
    return (bn_light_sample){direction, distance * (1 - BN_SHADOW_SHORTFALL),
                             bn_scale(lamp->candela, factor / (squared * density)),
                             flat_pdf(lamp, density, direction, distance), lamp->group};
}

static bn_lamp_hit intersect_sphere(const bn_lamp *lamp, bn_vec3 origin, bn_vec3 direction,
                                    float near, float far) {
    bn_vec3 offset = bn_sub(lamp->position, origin);
    float middle = bn_dot(offset, direction);
    bn_vec3 miss = bn_add_scaled(offset, direction, -middle);
    float inside = bn_square(lamp->radii[0]) - bn_dot(miss, miss);
    float distance = middle - sqrtf(bn_max(inside, 0));
    if (inside <= 0 || distance < near || distance >= far) return (bn_lamp_hit){0};
    float factor = factor_towards(lamp, bn_negate(direction), middle);
    return (bn_lamp_hit){bn_scale(lamp->candela, factor / lamp->area)};
}

bn_lamp_hit bn_lamp_intersect(const bn_lamp *lamp, bn_vec3 origin, bn_vec3 direction, float near,
                              float far) {
    if (lamp->shape == BN_LAMP_SPHERE) return intersect_sphere(lamp, origin, direction, near, far);
    bn_vec3 start = bn_sub(origin, lamp->position);
    float slope = bn_dot(lamp->frame.z, direction),
          distance = -bn_dot(lamp->frame.z, start) / slope;
    if (lamp->shape == BN_LAMP_POINT || !(distance >= near && distance < far))
        return (bn_lamp_hit){0};
    bn_vec3 point = bn_add_scaled(start, direction, distance);
    float along = bn_dot(point, lamp->axes[0]);
    float x = bn_square(along / lamp->radii[0]),
          y = bn_square(bn_dot(point, lamp->axes[1]) / lamp->radii[1]);
    if ((lamp->shape == BN_LAMP_ELLIPSE ? x + y : bn_max(x, y)) > 1) return (bn_lamp_hit){0};
    float factor = factor_towards(lamp, bn_negate(direction), distance);
    float density = relative_density(lamp, view_strip(lamp, origin), along);
    return (bn_lamp_hit){
        bn_scale(lamp->candela, factor / (lamp->area * bn_max(fabsf(slope), 1e-6f))),
        flat_pdf(lamp, density, direction, distance)};
}
