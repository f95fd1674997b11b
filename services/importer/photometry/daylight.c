#include "services/importer/photometry/daylight.h"
#include "shared/base/memory.h"

#include <glib.h>
#include <math.h>

#include "shared/base/vec.h"

/* The upper half of the map is judged in cells of about 3 degrees. */
enum { COLUMNS = 128, ROWS = 32, CELLS = COLUMNS * ROWS };

static const double SUN_CONE_DEG = 6;
static const double SUN_SHARE = 0.1; /* Of the sky's flux, within that cone. Even sky has 0.005. */
static const double SUN_CONTRAST =
    100; /* Of its brightest texel to the median cell, when it is low. */
static const double LOW_SUN_DEG = 15;
static const double LAMPS_SHARE = 0.8; /* Of the flux outside that cone, in a tenth of the cells. */
static const double CLOUDS_LUX = 10000, LAMPS_LUX = 500;

typedef struct {
    bn_vec3 direction;
    float nits, steradians, peak_nits;
} cell;

static cell cell_at(bn_texture_level map, uint32_t column, uint32_t row) {
    uint32_t left = column * map.width / COLUMNS,
             right = MAX((column + 1) * map.width / COLUMNS, left + 1);
    uint32_t top = row * map.height / (2 * ROWS),
             bottom = MAX((row + 1) * map.height / (2 * ROWS), top + 1);
    double sum = 0, down = M_PI / 2 * (row + 0.5) / ROWS, around = 2 * M_PI * column / COLUMNS;
    float peak = 0;
    for (size_t y = top; y < bottom; y++)
        for (size_t x = left; x < right; x++) {
            float nits = bn_luminance(((const bn_vec3 *)map.texels)[y * map.width + x]);
            sum += nits;
            peak = bn_max(peak, nits);
        }
    return (cell){
        bn_v3((float)(sin(down) * cos(around)), (float)cos(down), (float)(sin(down) * sin(around))),
        (float)(sum / (right - left) / (bottom - top)), (float)(M_PI * M_PI * sin(down) / CELLS),
        peak};
}

static int brightest_first(const void *a, const void *b) {
    float first = ((const cell *)a)->nits, second = ((const cell *)b)->nits;
    return (first < second) - (first > second);
}

/* Sun and sky together on a clear day: a rough fit to Bounce's own sky. */
static double clear_day_lux(double elevation_deg) {
    return 800 + 124000 * pow(sin(elevation_deg * M_PI / 180), 1.2);
}

static double two_digits(double value) {
    double unit = pow(10, floor(log10(value)) - 1);
    return round(value / unit) * unit;
}

void bn_daylight_describe(bn_texture_level map, bool unit_stated, json_t *report) {
    g_autofree cell *cells = bn_alloc(CELLS, sizeof(cell));
    for (uint32_t i = 0; i < CELLS; i++) cells[i] = cell_at(map, i % COLUMNS, i / COLUMNS);
    qsort(cells, CELLS, sizeof *cells, brightest_first);
    double lux = 0, near_peak = 0, elsewhere = 0, brightest_elsewhere = 0;
    for (uint32_t i = 0; i < CELLS; i++) {
        double flux = cells[i].nits * cells[i].steradians;
        bool near = bn_dot(cells[i].direction, cells[0].direction) > cos(SUN_CONE_DEG * M_PI / 180);
        lux += flux * cells[i].direction.y;
        *(near ? &near_peak : &elsewhere) += flux;
        brightest_elsewhere += !near && i < CELLS / 10 ? flux : 0;
    }
    double elevation_deg = asinf(cells[0].direction.y) * 180 / M_PI, likely_lux = CLOUDS_LUX;
    const char *shows = "clouds";
    if (brightest_elsewhere > LAMPS_SHARE * elsewhere) {
        shows = "lamps";
        likely_lux = LAMPS_LUX;
    } else if (elevation_deg < LOW_SUN_DEG
                   ? cells[0].peak_nits > SUN_CONTRAST * cells[CELLS / 2].nits
                   : near_peak > SUN_SHARE * (near_peak + elsewhere)) {
        shows = elevation_deg < LOW_SUN_DEG ? "dusk" : "sun";
        likely_lux = clear_day_lux(elevation_deg);
    }
    bool calibrated =
        unit_stated || (lux > likely_lux / 5 && lux < likely_lux * 5 && likely_lux > LAMPS_LUX);
    json_object_update_new(
        report, json_pack("{sf ss sf sb}", "lux", lux, "shows", shows, "suggested_lux",
                          calibrated ? lux : two_digits(likely_lux), "calibrated", calibrated));
}
