/* Sunlight scattered once by air and haze, in a spherical atmosphere that thins exponentially.
 * Later scatterings are one even glow, whose strength balances the sky's own mean. */
#include "shared/render/light/sky.h"

#include "shared/render/math/directions.h"

enum { STEPS = 20, HORIZON = BN_PAINTED_HEIGHT / 2, HALF_WIDTH = BN_PAINTED_WIDTH / 2 };

/* Lengths are in kilometres. */
static const float EARTH = 6360, ATMOSPHERE = 70, EYE = 0.05f;
static const float AIR_HEIGHT = 8, HAZE_HEIGHT = 1.2f;
static const bn_vec3 AIR_SCATTERING = {0.0058f, 0.0135f, 0.0331f};
/* The ozone layer, with its thin dust. A low sun shines along it, which makes dusk dim and blue. */
static const float OZONE_BOTTOM = 12, OZONE_TOP = 35;
static const bn_vec3 OZONE_ABSORPTION = {0.00155f, 0.00170f, 0.00051f};
static const float HAZE_SCATTERING = 0.03f, HAZE_EXTINCTION = 0.034f, HAZE_FORWARDNESS = 0.72f;
static const float SUN_LUX = 133000, GROUND_ALBEDO = 0.18f;
static const bn_vec3 NIGHT_NITS = {0.0006f, 0.0009f, 0.0018f};

bn_vec3 bn_map_direction(bn_vec2 point) {
    bn_vec2 around = bn_circle_point(point.x), down = bn_circle_point(0.5f * point.y);
    return bn_v3(-down.y * around.y, down.x, down.y * around.x);
}

static bn_vec3 texel_direction(int column, int row) {
    return bn_map_direction((bn_vec2){((float)column + 0.5f) / BN_PAINTED_WIDTH,
                                      ((float)row + 0.5f) / BN_PAINTED_HEIGHT});
}

/* The length at sea level that holds as much gas as the way from a height out to space: an
 * approximation of Chapman's function. Through the Earth it is vast, which casts the shadow. */
static float column(float height, float cos_zenith, float scale_height) {
    float radius = (EARTH + height) / scale_height, grazing = sqrtf(radius * BN_PI / 2);
    float upwards =
        expf(-height / scale_height) * grazing / ((grazing - 1) * fabsf(cos_zenith) + 1);
    if (cos_zenith >= 0) return scale_height * upwards;
    float lowest = radius * bn_sine_from_cosine(cos_zenith);
    float both_ways = 2 * grazing * expf(bn_min(EARTH / scale_height - lowest, 30));
    return scale_height * (both_ways - upwards);
}

/* How far a ray from a height runs below another height. It misses the Earth. */
static float run_below(float top, float height, float cos_zenith) {
    float along = (EARTH + height) * cos_zenith;
    float half_chord = along * along + (top - height) * (2 * EARTH + top + height);
    if (half_chord <= 0) return 0;
    half_chord = sqrtf(half_chord);
    return bn_max(half_chord - along, 0) - bn_max(-half_chord - along, 0);
}

/* Each argument is a length of that gas at its densest. */
static bn_vec3 transmittance(float air, float haze, float ozone) {
    bn_vec3 depth = bn_add_scaled(bn_splat(HAZE_EXTINCTION * haze), AIR_SCATTERING, air);
    depth = bn_add_scaled(depth, OZONE_ABSORPTION, ozone);
    depth = bn_lowest(depth, bn_splat(50));
    return bn_v3(expf(-depth.x), expf(-depth.y), expf(-depth.z));
}

static bn_vec3 sunlight_at(float height, float cos_zenith, float haziness) {
    float ozone =
        run_below(OZONE_TOP, height, cos_zenith) - run_below(OZONE_BOTTOM, height, cos_zenith);
    return bn_scale(transmittance(column(height, cos_zenith, AIR_HEIGHT),
                                  haziness * column(height, cos_zenith, HAZE_HEIGHT), ozone),
                    SUN_LUX);
}

/* A piece of a line of sight, and how much of the light scattered there reaches the eye. */
typedef struct {
    float distance, height;
    bn_vec3 by_air, by_haze;
} step;

/* Returns the radiance seen along it if all the atmosphere were bathed in 1 nit. */
static bn_vec3 march(float cos_zenith, float haziness, step steps[STEPS]) {
    float along = (EARTH + EYE) * cos_zenith;
    float length = sqrtf(along * along + ATMOSPHERE * (2 * EARTH + ATMOSPHERE)) - along;
    float to_ozone = run_below(OZONE_BOTTOM, EYE, cos_zenith),
          past_ozone = run_below(OZONE_TOP, EYE, cos_zenith);
    float air = 0, haze = 0;
    bn_vec3 response = {0};
    for (int i = 0; i < STEPS; i++) {
        float start = bn_square((float)i / STEPS), end = bn_square((float)(i + 1) / STEPS);
        float distance = length * (start + end) / 2, width = length * (end - start);
        float height = sqrtf(bn_square(EARTH + EYE) + distance * (distance + 2 * along)) - EARTH;
        float more_air = width * expf(-height / AIR_HEIGHT);
        float more_haze = haziness * width * expf(-height / HAZE_HEIGHT);
        float ozone = bn_clamp(distance, to_ozone, past_ozone) - to_ozone;
        bn_vec3 seen = transmittance(air + more_air / 2, haze + more_haze / 2, ozone);
        steps[i] = (step){distance, height, bn_scale(bn_mul(seen, AIR_SCATTERING), more_air),
                          bn_scale(seen, HAZE_SCATTERING * more_haze)};
        response = bn_add(response, bn_add(steps[i].by_air, steps[i].by_haze));
        air += more_air;
        haze += more_haze;
    }
    return response;
}

static bn_vec3 scattered_once(const step steps[STEPS], float cos_to_sun, float sun_height,
                              float haziness) {
    float g = HAZE_FORWARDNESS, spread = 1 + g * g - 2 * g * cos_to_sun;
    float air_phase = 3 / (16 * BN_PI) * (1 + cos_to_sun * cos_to_sun);
    float haze_phase = (1 - g * g) / (4 * BN_PI * spread * sqrtf(spread));
    bn_vec3 sum = {0};
    for (const step *s = steps; s < steps + STEPS; s++) {
        float cos_zenith = (EARTH * sun_height + s->distance * cos_to_sun) / (EARTH + s->height);
        bn_vec3 scattering = bn_add_scaled(bn_scale(s->by_air, air_phase), s->by_haze, haze_phase);
        sum = bn_add(sum, bn_mul(scattering, sunlight_at(s->height, cos_zenith, haziness)));
    }
    return sum;
}

/* The mean of the sky's texels over its hemisphere, or, if `projected`, as the ground sees it. */
static bn_vec3 sky_mean(const bn_painted_map *map, bool projected) {
    bn_vec3 sum = {0};
    float weights = 0;
    for (int row = 0; row < HORIZON; row++) {
        float up = texel_direction(0, row).y,
              weight = bn_sine_from_cosine(up) * (projected ? up : 1);
        for (int x = 0; x < HALF_WIDTH; x++) sum = bn_add_scaled(sum, map->texels[row][x], weight);
        weights += weight * HALF_WIDTH;
    }
    return bn_scale(sum, 1 / weights);
}

static bn_vec3 ground_nits(const bn_painted_map *map, bn_vec3 sun_lux, float sun_height) {
    return bn_scale(bn_add_scaled(sky_mean(map, true), sun_lux, bn_max(sun_height, 0) / BN_PI),
                    GROUND_ALBEDO);
}

static bn_vec3 paint_clear_sky(bn_painted_map *map, float sun_elevation_deg, float haziness) {
    float elevation = bn_radians(sun_elevation_deg);
    bn_vec3 sun = bn_v3(0, sinf(elevation), -cosf(elevation));
    bn_vec3 sun_lux = sun.y > 0 ? sunlight_at(EYE, sun.y, haziness) : bn_splat(0);

    bn_vec3 responses[HORIZON], mean_response = {0};
    for (int row = 0; row < HORIZON; row++) { /* The left half; the right is its mirror image. */
        step steps[STEPS];
        float up = texel_direction(0, row).y,
              share = bn_sine_from_cosine(up) * BN_PI / BN_PAINTED_HEIGHT;
        responses[row] = march(up, haziness, steps);
        mean_response = bn_add_scaled(mean_response, responses[row], share / 2);
        for (int x = 0; x < HALF_WIDTH; x++)
            map->texels[row][x] =
                scattered_once(steps, bn_dot(texel_direction(x, row), sun), sun.y, haziness);
    }

    bn_vec3 all_round = bn_mix(sky_mean(map, false), ground_nits(map, sun_lux, sun.y), 0.5f);
    bn_vec3 multiple_scattering = bn_ratio(all_round, bn_sub(bn_splat(1), mean_response));
    for (int row = 0; row < HORIZON; row++)
        for (int x = 0; x < HALF_WIDTH; x++) {
            bn_vec3 later = bn_add(bn_mul(responses[row], multiple_scattering), NIGHT_NITS);
            map->texels[row][x] = bn_add(map->texels[row][x], later);
            map->texels[row][BN_PAINTED_WIDTH - 1 - x] = map->texels[row][x];
        }

    bn_vec3 ground = ground_nits(map, sun_lux, sun.y);
    for (int row = HORIZON; row < BN_PAINTED_HEIGHT; row++) {
        float haze = expf(20 * texel_direction(0, row).y); /* Far ground fades into the horizon. */
        for (int x = 0; x < BN_PAINTED_WIDTH; x++)
            map->texels[row][x] = bn_mix(ground, map->texels[HORIZON - 1][x], haze);
    }
    return sun_lux;
}

/* The standard sky is three times as bright overhead as at the horizon. */
static void blend_in_overcast(bn_painted_map *map, float lux, float share) {
    float zenith_nits = 9 / (7 * BN_PI) * lux;
    for (int row = 0; row < BN_PAINTED_HEIGHT; row++) {
        float up = texel_direction(0, row).y;
        float nits = up > 0 ? zenith_nits * (1 + 2 * up) / 3 : GROUND_ALBEDO * lux / BN_PI;
        for (int x = 0; x < BN_PAINTED_WIDTH; x++)
            map->texels[row][x] = bn_mix(map->texels[row][x], bn_splat(nits), share);
    }
}

/* Krochmann's formula by day. After sunset its first term fades as a clear sky does. */
static float overcast_lux(bn_painted_map *scratch, float sun_elevation_deg) {
    const float sunset_lux = 300, overhead_lux = 21000, share_of_clear_dusk = 0.39f;
    if (sun_elevation_deg >= 0)
        return sunset_lux + overhead_lux * sinf(bn_radians(sun_elevation_deg));
    paint_clear_sky(scratch, sun_elevation_deg, 1);
    return share_of_clear_dusk * BN_PI * bn_luminance(sky_mean(scratch, true));
}

bn_vec3 bn_paint_sky(bn_painted_map *map, bn_weather weather) {
    float cloud_lux = weather.cloud > 0 ? overcast_lux(map, weather.sun_elevation_deg) : 0;
    bn_vec3 sun_lux = paint_clear_sky(map, weather.sun_elevation_deg, weather.haze);
    blend_in_overcast(map, cloud_lux, weather.cloud);
    return bn_scale(sun_lux, 1 - weather.cloud);
}

void bn_paint_studio(bn_painted_map *map) {
    const float floor_nits = 0.1f, dome_nits = 0.6f, key_nits = 17, key_sharpness = 40;
    bn_vec3 key = bn_normalize(bn_v3(-0.45f, 0.7f, 0.55f));
    for (int row = 0; row < BN_PAINTED_HEIGHT; row++)
        for (int x = 0; x < BN_PAINTED_WIDTH; x++) {
            bn_vec3 direction = texel_direction(x, row);
            float dome = bn_lerp(floor_nits, dome_nits, 0.5f + 0.5f * direction.y);
            float key_light = key_nits * expf(key_sharpness * (bn_dot(direction, key) - 1));
            map->texels[row][x] = bn_splat(dome + key_light);
        }
}
