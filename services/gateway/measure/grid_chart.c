#include "services/gateway/measure/grid_chart.h"

#include "services/gateway/base/json.h"
#include "services/gateway/measure/html.h"
#include "services/gateway/measure/results.h"
#include "shared/display/false_color.h"

/* In CSS pixels, so that a chart fits a printed page. */
static const double WIDEST = 680, TALLEST = 340, LABEL_WIDTH = 34, LABEL_HEIGHT = 15;
enum { LEGEND_STOPS = 7, TICKS = 5 };

static const char *const CAPTIONS[BN_QUANTITY_COUNT] = {
    [BN_LUX] = "Illuminance, lux",
    [BN_DAYLIGHT_FACTOR] = "Daylight factor, %",
    [BN_SUN_HOURS] = "Direct sun, hours",
};

typedef struct {
    const json_t *points;
    const char *key;
    size_t columns, rows;
    double cell_width, cell_height;
    double top, target; /* Of the scale. */
} chart;

static unsigned color_of(double share) {
    bn_vec3 srgb = bn_false_color_ramp((float)share);
    return (unsigned)srgb.x << 16 | (unsigned)srgb.y << 8 | (unsigned)srgb.z;
}

static double round_above(double value) {
    static const double STEPS[] = {1, 1.2, 1.6, 2, 3, 4, 6, 8};
    double unit = pow(10, floor(log10(value)));
    for (size_t i = 0; i < G_N_ELEMENTS(STEPS); i++)
        if (STEPS[i] * unit >= value) return STEPS[i] * unit;
    return 10 * unit;
}

static double value_at(const chart *c, size_t column, size_t row) {
    return bn_json_number_at(json_array_get(c->points, row * c->columns + column), c->key);
}

static void draw_cells(GString *page, const chart *c) {
    for (size_t row = 0; row < c->rows; row++)
        for (size_t column = 0; column < c->columns; column++)
            bn_html(
                page, "<rect x=\"%.2f\" y=\"%.2f\" width=\"%.2f\" height=\"%.2f\" fill=\"#%06x\"/>",
                (double)column * c->cell_width, (double)row * c->cell_height, c->cell_width + 0.3,
                c->cell_height + 0.3, color_of(value_at(c, column, row) / c->top));
}

/* Returns whether there was room for every number. */
static bool draw_numbers(GString *page, const chart *c) {
    size_t across = (size_t)ceil(LABEL_WIDTH / c->cell_width),
           down = (size_t)ceil(LABEL_HEIGHT / c->cell_height);
    for (size_t row = MIN(down, c->rows) / 2; row < c->rows; row += down)
        for (size_t column = MIN(across, c->columns) / 2; column < c->columns; column += across) {
            double value = value_at(c, column, row);
            bn_html(page, "<text x=\"%.1f\" y=\"%.1f\" fill=\"%s\" class=\"%s\">%s</text>",
                    ((double)column + 0.5) * c->cell_width, ((double)row + 0.5) * c->cell_height,
                    value > 0.55 * c->top ? "#000" : "#fff", value < c->target ? "under" : "",
                    bn_figure_of(value).text);
        }
    return across == 1 && down == 1;
}

static void draw_legend(GString *page, const chart *c) {
    bn_html(page,
            "<div class=\"legend\"><div class=\"ramp\" style=\"background:linear-gradient(90deg");
    for (int i = 0; i < LEGEND_STOPS; i++)
        bn_html(page, ",#%06x", color_of((double)i / (LEGEND_STOPS - 1)));
    bn_html(page, ")\">");
    if (c->target > 0) bn_html(page, "<i style=\"left:%.1f%%\"></i>", 100 * c->target / c->top);
    bn_html(page, "</div><div class=\"ticks\">");
    for (int i = 0; i < TICKS; i++) bn_html(page, "<span>%g</span>", c->top * i / (TICKS - 1));
    bn_html(page, "</div></div>");
}

void bn_grid_chart(GString *page, const json_t *plane, bn_quantity_kind kind) {
    double width = bn_json_number_at(plane, "width"), depth = bn_json_number_at(plane, "depth");
    double scale = fmin(WIDEST / width, TALLEST / depth);
    double chart_width = fmax(scale * width, LABEL_WIDTH),
           chart_height = fmax(scale * depth, LABEL_HEIGHT);
    chart c = {json_object_get(plane, "points"), bn_quantity_keys[kind],
               (size_t)bn_json_number_at(plane, "columns"),
               (size_t)bn_json_number_at(plane, "rows"),
               .target = kind == BN_LUX ? bn_json_number_at(plane, "target_lux") : 0};
    c.cell_width = chart_width / (double)c.columns;
    c.cell_height = chart_height / (double)c.rows;
    double peak = kind == BN_LUX ? bn_json_number_at(plane, "max_lux")
                                 : bn_json_number_at(json_object_get(plane, c.key), "max");
    c.top = round_above(fmax(peak, c.target) > 0 ? fmax(peak, c.target) : 1);

    bn_html(page,
            "<figure><svg class=\"grid\" role=\"img\" aria-label=\"%s\" width=\"%.0f\" viewBox=\"0 "
            "0 %.1f %.1f\">",
            CAPTIONS[kind], chart_width, chart_width, chart_height);
    draw_cells(page, &c);
    bool all_numbers = draw_numbers(page, &c);
    bn_html(page, "</svg>");
    draw_legend(page, &c);
    bn_html(page, "<figcaption>%s.%s%s</figcaption></figure>\n", CAPTIONS[kind],
            c.target > 0
                ? " The mark on the scale is the target, and values below it are underlined."
                : "",
            all_numbers ? "" : " Numbers are shown where there is room; the CSV has them all.");
}
