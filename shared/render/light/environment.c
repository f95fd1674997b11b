#include "shared/render/light/environment.h"

#include <stdlib.h>

#include "shared/base/memory.h"
#include "shared/base/message.h"
#include "shared/render/light/sky.h"
#include "shared/scene/texture.h"
#include "shared/scene/values.h"

enum { MAX_COLUMNS = 1024, MAX_ROWS = 512, MAX_HAZE = 100 };

struct bn_dome {
    atomic_uint references;
    Bn__Environment *recipe; /* The settings that decide the map. */
    bn_blob *blob;           /* Either of these two holds the texels. */
    bn_painted_map *painted;
    bn_texture_level map;
    bn_vec3 sun_lux;
    float ground_lux; /* What the map gives open, level ground. */
    /* A grid of cells over the map. Cumulative chances run from 0 to 1, so each list has one more
     * entry than it has cells: one list of the rows, and one for each row. */
    uint32_t columns, rows;
    float *row_starts, *cell_starts;
};

static void release(bn_dome *dome) {
    if (!dome || atomic_fetch_sub(&dome->references, 1) > 1) return;
    bn_message_free(dome->recipe);
    bn_blob_release(dome->blob);
    free(dome->painted);
    free(dome->row_starts);
    free(dome->cell_starts);
    free(dome);
}

/* Columns wrap around, by at most one turn, and rows stop at the poles. */
static bn_vec3 texel(const bn_texture_level *map, int x, int y) {
    int width = (int)map->width, height = (int)map->height;
    x = x < 0 ? x + width : (x >= width ? x - width : x);
    y = y < 0 ? 0 : (y >= height ? height - 1 : y);
    return ((const bn_vec3 *)map->texels)[(size_t)y * map->width + (size_t)x];
}

static bn_vec3 filtered(const bn_texture_level *map, bn_vec2 point) {
    float x = point.x * (float)map->width + 0.5f, y = point.y * (float)map->height + 0.5f;
    int right = (int)x, below = (int)y;
    float across = x - (float)right, down = y - (float)below;
    bn_vec3 upper = bn_mix(texel(map, right - 1, below - 1), texel(map, right, below - 1), across);
    bn_vec3 lower = bn_mix(texel(map, right - 1, below), texel(map, right, below), across);
    return bn_highest(bn_mix(upper, lower, down), bn_splat(0));
}

/* Counts the texels around the cell too, since filtering spreads a sun into it from there. */
static float cell_brightness(const bn_dome *dome, uint32_t column, uint32_t row) {
    const bn_texture_level *map = &dome->map;
    int left = (int)(column * map->width / dome->columns) - 1;
    int right = (int)(((column + 1) * map->width + dome->columns - 1) / dome->columns);
    int top = (int)(row * map->height / dome->rows) - 1;
    int bottom = (int)(((row + 1) * map->height + dome->rows - 1) / dome->rows);
    float sum = 0, weights = 0;
    for (int y = top; y <= bottom; y++)
        for (int x = left; x <= right; x++) {
            float weight =
                (x == left || x == right ? 0.2f : 1) * (y == top || y == bottom ? 0.2f : 1);
            sum += weight * bn_mean(texel(map, x, y));
            weights += weight;
        }
    return sum / weights;
}

/* Turns weights, from starts[1] on, into cumulative chances, and returns their sum. */
static float accumulate(float *starts, uint32_t count) {
    double total = 0, sum = 0;
    for (uint32_t i = 1; i <= count; i++) total += starts[i];
    for (uint32_t i = 1; i <= count; i++) {
        sum += starts[i];
        starts[i] = total > 0 ? (float)(sum / total) : (float)i / (float)count;
    }
    return (float)total;
}

/* False if the map is black. */
static bool distribute(bn_dome *dome) {
    dome->columns = dome->map.width < MAX_COLUMNS ? dome->map.width : MAX_COLUMNS;
    dome->rows = (uint32_t)bn_clamp((float)dome->map.height, BN_PAINTED_HEIGHT, MAX_ROWS);
    dome->row_starts = bn_alloc(dome->rows + 1, sizeof(float));
    dome->cell_starts = bn_alloc(dome->rows * (dome->columns + 1), sizeof(float));
    for (uint32_t row = 0; row < dome->rows; row++) {
        float *starts = &dome->cell_starts[row * (dome->columns + 1)];
        for (uint32_t x = 0; x < dome->columns; x++) starts[x + 1] = cell_brightness(dome, x, row);
        float girth = sinf(BN_PI * ((float)row + 0.5f) / (float)dome->rows);
        dome->row_starts[row + 1] = girth * accumulate(starts, dome->columns);
    }
    return accumulate(dome->row_starts, dome->rows) > 0;
}

static bool load_map(bn_dome *dome, bn_blob_source source, bn_error *err) {
    if (!dome->recipe->map) return bn_fail(err, "the environment names no map");
    bn_texture texture;
    dome->blob = source.get(source.context, dome->recipe->map, err);
    if (!dome->blob || !bn_texture_open(dome->blob->data, dome->blob->size, &texture, err))
        return false;
    if (texture.format != BN_TEXELS_FLOAT)
        return bn_fail(err, "the environment's map is not a high-dynamic-range image");
    dome->map = texture.levels[0];
    return true;
}

static void paint_map(bn_dome *dome) {
    dome->painted = bn_alloc(1, sizeof *dome->painted);
    dome->map = (bn_texture_level){BN_PAINTED_WIDTH, BN_PAINTED_HEIGHT, dome->painted->texels};
    const Bn__Environment *recipe = dome->recipe;
    if (recipe->kind == BN__ENVIRONMENT__KIND__STUDIO)
        bn_paint_studio(dome->painted);
    else
        dome->sun_lux = bn_paint_sky(
            dome->painted, (bn_weather){recipe->sun_elevation_deg, recipe->haze, recipe->cloud});
}

static double row_nits(const bn_texture_level *map, int y) {
    double sum = 0;
    for (int x = 0; x < (int)map->width; x++) sum += bn_luminance(texel(map, x, y));
    return sum / map->width;
}

/* Of the map as it is filtered: between the middles of two rows, their means are blended. */
static float ground_lux(const bn_texture_level *map) {
    double sum = 0, step = M_PI / map->height, below = row_nits(map, 0);
    for (int y = 0; (y - 0.5) * step < M_PI / 2; y++) {
        double above = below, start = (y - 0.5) * step;
        below = row_nits(map, y);
        /* The integral of (at_a + slope (x - a)) sin 2x. */
        double a = fmax(start, 0), b = fmin(start + step, M_PI / 2);
        double slope = (below - above) / step, at_a = above + slope * (a - start);
        sum += at_a * (cos(2 * a) - cos(2 * b)) / 2 +
               slope * ((sin(2 * b) - sin(2 * a)) / 4 - (b - a) * cos(2 * b) / 2);
    }
    return (float)(M_PI * sum);
}

/* Leaves *out NULL for a black map. */
static bool create_dome(const Bn__Environment *recipe, bn_blob_source source, bn_dome **out,
                        bn_error *err) {
    bn_dome *dome = bn_alloc(1, sizeof *dome);
    dome->references = 1;
    dome->recipe = bn_message_clone(recipe);
    bool ok = true;
    if (recipe->kind == BN__ENVIRONMENT__KIND__MAP)
        ok = load_map(dome, source, err);
    else
        paint_map(dome);
    if (ok && distribute(dome)) {
        dome->ground_lux = ground_lux(&dome->map);
        *out = dome;
    } else {
        release(dome);
    }
    return ok;
}

/* The settings that decide the map. They point into `settings`. */
static Bn__Environment recipe_of(const Bn__Environment *settings) {
    Bn__Environment recipe = BN__ENVIRONMENT__INIT;
    recipe.kind = settings->kind;
    recipe.map = settings->map;
    bool overcast = settings->kind == BN__ENVIRONMENT__KIND__OVERCAST;
    if (!overcast && settings->kind != BN__ENVIRONMENT__KIND__SKY) return recipe;
    BN_SET(&recipe, sun_elevation_deg, bn_clamp(settings->sun_elevation_deg, -90, 90));
    BN_SET(&recipe, haze, bn_clamp(settings->haze, 0, MAX_HAZE));
    BN_SET(&recipe, cloud, overcast ? 1 : bn_clamp(settings->cloud, 0, 1));
    return recipe;
}

static float wrapped(float turns) { return bn_clamp(turns - floorf(turns), 0, BN_BELOW_ONE); }

bool bn_environment_open(bn_environment *out, const Bn__Environment *settings,
                         const bn_environment *previous, bn_blob_source source, bn_error *err) {
    bool sky = settings->kind == BN__ENVIRONMENT__KIND__SKY;
    float degrees = settings->rotation_deg + (sky ? settings->sun_azimuth_deg : 0);
    *out = (bn_environment){
        .gain = bn_scale(bn_rgb_or(settings->tint, bn_splat(1)), settings->strength),
        .group = settings->group,
        .turns = wrapped(degrees / 360)};
    if (settings->kind == BN__ENVIRONMENT__KIND__NONE || bn_is_black(out->gain)) return true;

    Bn__Environment recipe = recipe_of(settings);
    if (previous && previous->dome && bn_message_equal(previous->dome->recipe, &recipe)) {
        out->dome = previous->dome;
        atomic_fetch_add(&out->dome->references, 1);
    } else if (!create_dome(&recipe, source, &out->dome, err)) {
        return false;
    }
    out->towards_sun = bn_map_direction(
        (bn_vec2){wrapped(0.5f + out->turns), 0.5f - recipe.sun_elevation_deg / 180});
    if (!out->dome) return true;
    if (settings->has_lux && !sky) {
        if (!(out->dome->ground_lux > 0))
            return bn_fail(err, "the map is black above the horizon, so it cannot be scaled to a "
                                "level on the ground: remove the environment's lux");
        out->gain = bn_scale(out->gain, bn_max(settings->lux, 0) / out->dome->ground_lux);
    }
    out->sun_lux = bn_mul(out->dome->sun_lux, out->gain);
    return true;
}

void bn_environment_close(bn_environment *environment) { release(environment->dome); }

/* For a sum or difference of two fractions. */
static float within_turn(float turns) {
    return bn_min(turns < 0 ? turns + 1 : (turns >= 1 ? turns - 1 : turns), BN_BELOW_ONE);
}

static const float *cell_at(const bn_dome *dome, const bn_dome_place *place) {
    return &dome->cell_starts[place->row * (dome->columns + 1) + place->column];
}

static bn_dome_place fetched(const bn_dome *dome, bn_dome_place place) {
    const bn_texture_level *map = &dome->map;
    size_t x = (size_t)(place.point.x * (float)(map->width - 1));
    size_t y = (size_t)(place.point.y * (float)(map->height - 1));
    const bn_vec3 *upper = (const bn_vec3 *)map->texels + y * map->width + x;
    __builtin_prefetch(upper);
    __builtin_prefetch(upper + (y + 1 < map->height ? map->width : 0));
    __builtin_prefetch(cell_at(dome, &place));
    return place;
}

bn_far_light bn_environment_at(const bn_environment *environment, const bn_dome_place *place) {
    const bn_dome *dome = environment->dome;
    const float *cell = cell_at(dome, place);
    uint32_t row = place->row;
    bn_vec3 direction = place->direction;
    float chance = (dome->row_starts[row + 1] - dome->row_starts[row]) * (cell[1] - cell[0]);
    float girth = bn_max(sqrtf(bn_square(direction.x) + bn_square(direction.z)), 1e-6f);
    return (bn_far_light){direction, bn_mul(filtered(&dome->map, place->point), environment->gain),
                          chance * (float)(dome->columns * dome->rows) /
                              (2 * BN_PI * BN_PI * girth)};
}

bn_dome_place bn_environment_find(const bn_environment *environment, bn_vec3 direction) {
    const bn_dome *dome = environment->dome;
    float girth = sqrtf(bn_square(direction.x) + bn_square(direction.z));
    float around = 0.5f + bn_angle_of(direction.x, -direction.z) / (2 * BN_PI);
    bn_vec2 point = {bn_clamp(within_turn(around - environment->turns), 0, 0.999999f),
                     bn_clamp(bn_angle_of(girth, direction.y) / BN_PI, 0, 0.999999f)};
    return fetched(dome,
                   (bn_dome_place){direction, point, (uint32_t)(point.x * (float)dome->columns),
                                   (uint32_t)(point.y * (float)dome->rows)});
}

/* Returns the cell that *u falls in, and moves *u to its place along all the cells. */
static uint32_t find_cell(const float *starts, uint32_t count, float *u) {
    uint32_t cell = 0;
    for (uint32_t left = count; left > 1; left -= left / 2)
        cell += starts[cell + left / 2] <= *u ? left / 2 : 0;
    float within = bn_reuse_number(*u, starts[cell], starts[cell + 1] - starts[cell]);
    *u = ((float)cell + within) / (float)count;
    return cell;
}

bn_dome_place bn_environment_choose(const bn_environment *environment, bn_vec2 u) {
    const bn_dome *dome = environment->dome;
    uint32_t row = find_cell(dome->row_starts, dome->rows, &u.y);
    uint32_t column = find_cell(&dome->cell_starts[row * (dome->columns + 1)], dome->columns, &u.x);
    bn_vec3 direction = bn_map_direction((bn_vec2){within_turn(u.x + environment->turns), u.y});
    return fetched(dome, (bn_dome_place){direction, u, column, row});
}
