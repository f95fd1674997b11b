/* The scale of a false-colour picture, painted on it for whoever sees it outside the viewer. */
#include <stb_easy_font.h>
#include <stdio.h>

#include "shared/display/false_color.h"

/* In dots of the font, each of which is a square of pixels. */
enum { BAR_WIDTH = 160, BAR_HEIGHT = 7, MARGIN = 4, INSET = 18, LINE = 11 };
enum { PANEL_WIDTH = BAR_WIDTH + 2 * INSET, PANEL_HEIGHT = 2 * LINE + BAR_HEIGHT + 2 * MARGIN };
enum { DOTS_DOWN = 300, MOST_QUADS = 256 };

static const bn_vec3 PANEL = {24, 24, 28}, INK = {240, 240, 240};

typedef struct {
    bn_bitmap *bitmap;
    uint32_t left, top, dot;
} panel;

static void fill(const panel *p, uint32_t x, uint32_t y, uint32_t width, uint32_t height,
                 bn_vec3 srgb) {
    for (size_t j = p->top + y * p->dot;
         j < p->top + (y + height) * p->dot && j < p->bitmap->height; j++)
        for (size_t i = p->left + x * p->dot;
             i < p->left + (x + width) * p->dot && i < p->bitmap->width; i++)
            bn_bitmap_put(p->bitmap, j * p->bitmap->width + i, srgb);
}

static void write_centred(const panel *p, uint32_t middle, uint32_t y, char *text) {
    struct {
        float x, y, z;
        uint8_t color[4];
    } corners[MOST_QUADS][4];
    float left = bn_max((float)middle - floorf((float)stb_easy_font_width(text) / 2), 0);
    int quads = stb_easy_font_print(left, (float)y, text, NULL, corners, sizeof corners);
    for (int i = 0; i < quads; i++)
        fill(p, (uint32_t)corners[i][0].x, (uint32_t)corners[i][0].y,
             (uint32_t)(corners[i][2].x - corners[i][0].x),
             (uint32_t)(corners[i][2].y - corners[i][0].y), INK);
}

static const char *title_of(Bn__Pass pass, bool calibrated) {
    if (pass == BN__PASS__ILLUMINANCE)
        return calibrated ? "Illuminance, lux" : "Illuminance, relative";
    return pass == BN__PASS__DEPTH ? "Depth, metres" : "Samples in a pixel's set";
}

void bn_legend_draw(bn_bitmap *bitmap, bn_legend legend, Bn__Pass pass, bool calibrated) {
    uint32_t dot = (uint32_t)bn_min(bn_max((float)bitmap->height / DOTS_DOWN, 1),
                                    (float)bitmap->width / (PANEL_WIDTH + 2 * MARGIN));
    if (!(legend.min > 0) || dot == 0 || bitmap->height < 3 * PANEL_HEIGHT) return;
    panel p = {bitmap, MARGIN * dot, bitmap->height - (PANEL_HEIGHT + MARGIN) * dot, dot};
    fill(&p, 0, 0, PANEL_WIDTH, PANEL_HEIGHT, PANEL);
    char text[32];
    snprintf(text, sizeof text, "%s", title_of(pass, calibrated));
    write_centred(&p, PANEL_WIDTH / 2, MARGIN, text);
    for (uint32_t x = 0; x < BAR_WIDTH; x++)
        fill(&p, INSET + x, MARGIN + LINE, 1, BAR_HEIGHT,
             bn_false_color_ramp(((float)x + 0.5f) / BAR_WIDTH));
    uint32_t decades = (uint32_t)(log10f(legend.max / legend.min) + 0.5f);
    for (uint32_t i = 0; decades > 0 && i <= decades; i++) {
        uint32_t x = INSET + i * (BAR_WIDTH - 1) / decades;
        fill(&p, x, MARGIN + LINE + BAR_HEIGHT, 1, 2, INK);
        snprintf(text, sizeof text, "%g", legend.min * pow(10, i));
        write_centred(&p, x, MARGIN + LINE + BAR_HEIGHT + 3, text);
    }
}
