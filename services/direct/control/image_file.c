#include "services/direct/control/image_file.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "shared/base/limits.h"
#include "shared/base/memory.h"
#include "shared/display/display.h"
#include "shared/display/encode.h"
#include "shared/display/exr.h"
#include "shared/wire/spec.h"

enum { JPEG_QUALITY = 95, BITMAP_BYTES = 4 };

static const struct {
    Bn__Pass pass;
    const char *name;
} LAYERS[] = {
    {BN__PASS__BEAUTY, "beauty"},   {BN__PASS__DIRECT, "direct"}, {BN__PASS__INDIRECT, "indirect"},
    {BN__PASS__ALBEDO, "albedo"},   {BN__PASS__NORMAL, "normal"}, {BN__PASS__POSITION, "position"},
    {BN__PASS__SAMPLES, "samples"},
};

typedef struct {
    Bn__Pass pass;
    char *name;
    bool grey; /* It is one channel of that name, rather than R, G and B under it. */
    bn_group_gains gains;
    bool solo;       /* It is one light group's, and so has gains of its own. */
    bn_picture rows; /* Those that wait to be written. */
} layer;

/* The pass that was asked for; alpha, depth and unlit; the other passes; the light groups. */
enum { MOST_LAYERS = 4 + BN_COUNT(LAYERS) + BN_MAX_GROUPS };

typedef struct {
    bn_image_order *order;
    int fd;
    bn_pool *pool;
    const atomic_bool *cancel;
    bn_picture_shape shape;
    Bn__Gather gather;
    bn_filter_scratch *scratch;
    layer layers[MOST_LAYERS]; /* The pass that was asked for comes first. */
    size_t layer_count;
} writer;

static bool has_floats(const Bn__ImageRequest *request) {
    return request->format == BN__IMAGE_REQUEST__FORMAT__EXR ||
           request->format == BN__IMAGE_REQUEST__FORMAT__PFM;
}

static bool has_layers(const Bn__ImageRequest *request) {
    return request->layers && request->format == BN__IMAGE_REQUEST__FORMAT__EXR;
}

static size_t count_layers(const Bn__ImageRequest *request, uint32_t groups) {
    if (request->format != BN__IMAGE_REQUEST__FORMAT__EXR) return 1;
    return has_layers(request) ? MOST_LAYERS - BN_MAX_GROUPS + groups : 4;
}

uint64_t bn_image_footprint(const Bn__ImageRequest *request, bn_picture_shape shape,
                            uint32_t strip_rows, bool from_bands) {
    uint32_t height = bn_strip_height(shape, strip_rows);
    uint64_t pixels = (uint64_t)shape.width * shape.height;
    uint64_t pixel_bytes =
        has_floats(request) ? sizeof(bn_vec3) * count_layers(request, shape.groups) : BITMAP_BYTES;
    uint64_t gathering =
        bn_gather_footprint(shape, height) + (from_bands ? bn_film_footprint(shape, height) : 0);
    /* In an answer, the file is held once more as the message. */
    uint64_t answer = request->file ? 0 : 2 * pixel_bytes * pixels;
    uint64_t rows = strip_rows + 3 * BN_EXR_CHUNK_ROWS * (bn_exr_chunks_at_once(strip_rows) - 1);
    if (has_floats(request))
        return MAX(gathering + pixel_bytes * shape.width * rows + answer / 2, answer);
    /* Metering needs the whole picture. */
    return sizeof(bn_vec3) * pixels + MAX(gathering, 2 * pixel_bytes * pixels);
}

static bool has_unlit_materials(const writer *w) {
    const Bn__Manifest *manifest = bn_prepared_scene_manifest(w->order->strips.render->prepared);
    for (size_t i = 0; i < manifest->n_materials; i++)
        if (manifest->materials[i]->unlit) return true;
    return false;
}

static void add_layer(writer *w, Bn__Pass pass, char *name, bool grey) {
    w->layers[w->layer_count++] = (layer){pass, name, grey, bn_group_gains_of(w->order->display)};
}

/* The number keeps the names apart, and short enough for a channel. */
static char *name_group_layer(const Bn__Display *display, uint32_t group) {
    g_autofree char *name =
        g_utf8_make_valid(group < display->n_group_names ? display->group_names[group] : "", -1);
    g_autofree char *start = g_utf8_substring(name, 0, MIN(g_utf8_strlen(name, -1), 48));
    return g_strdup_printf("light%u%s%s", group + 1, *start ? "_" : "",
                           g_strdelimit(start, ".", '_'));
}

static void list_layers(writer *w) {
    const Bn__ImageRequest *request = w->order->request;
    const bn_group_gains gains = bn_group_gains_of(w->order->display);
    add_layer(w, request->pass, g_strdup(""), false);
    if (request->format != BN__IMAGE_REQUEST__FORMAT__EXR) return;
    add_layer(w, BN__PASS__ALPHA, g_strdup("A"), true);
    add_layer(w, BN__PASS__DEPTH, g_strdup("Z"), true);
    if (has_unlit_materials(w)) add_layer(w, BN__PASS__UNLIT, g_strdup("unlit.R"), true);
    if (!has_layers(request)) return;
    for (size_t i = 0; i < BN_COUNT(LAYERS); i++)
        if (LAYERS[i].pass != request->pass)
            add_layer(w, LAYERS[i].pass, g_strdup(LAYERS[i].name), false);
    for (uint32_t group = 0; w->shape.groups > 1 && group < w->shape.groups; group++)
        w->layers[w->layer_count++] =
            (layer){BN__PASS__BEAUTY, name_group_layer(w->order->display, group),
                    .gains = bn_group_gains_solo(gains, group), .solo = true};
}

/* Gathers the rows from `first` up to `end` into each layer's picture. */
static bool gather_rows(writer *w, uint32_t first, uint32_t end, bn_error *err) {
    bn_strips *strips = &w->order->strips;
    if (!bn_strips_read(strips, first, end, w->pool, w->cancel, err)) return false;
    const Bn__Gather gather = w->gather; /* Or clang-tidy fears that the call changes all of `w`. */
    for (size_t next = 0; next < w->layer_count;) {
        bn_gather_output outputs[MOST_LAYERS];
        size_t count = 0;
        strips->input.gains = w->layers[next].gains;
        do outputs[count++] = (bn_gather_output){w->layers[next].pass, &w->layers[next].rows};
        while (++next < w->layer_count && !w->layers[next].solo);
        if (!bn_gather_rows(w->scratch, w->pool, &strips->input, &gather, strips->skipped_rows,
                            strips->skipped_rows + end - first, outputs, count, w->cancel, err))
            return false;
    }
    return true;
}

static uint32_t strip_end(const writer *w, uint32_t first) {
    return MIN(first + w->order->strip_rows, w->shape.height);
}

static void stop_gathering(writer *w) {
    bn_strips_unload(&w->order->strips);
    bn_filter_scratch_destroy(g_steal_pointer(&w->scratch));
}

static void copy_rows(const bn_picture *from, bn_picture *to, size_t at) {
    size_t first = at * to->width, bytes = sizeof(float) * from->width * from->height;
    for (size_t color = 0; color < 3; color++)
        memcpy(to->rgb[color] + first, from->rgb[color], bytes);
    if (!from->unlit) return;
    bn_picture_set_unlit(to, true);
    memcpy(to->unlit + first, from->unlit, bytes);
}

/* Leaves all of the picture in the only layer. */
static bool gather_whole(writer *w, bn_error *err) {
    if (w->order->strip_rows >= w->shape.height) return gather_rows(w, 0, w->shape.height, err);
    bn_picture whole = {0}, *strip = &w->layers[0].rows;
    bn_picture_resize(&whole, w->shape.width, w->shape.height);
    bool ok = true;
    for (uint32_t first = 0; ok && first < w->shape.height; first = strip_end(w, first))
        if ((ok = gather_rows(w, first, strip_end(w, first), err))) copy_rows(strip, &whole, first);
    bn_picture_free(strip);
    *strip = whole;
    return ok;
}

static bool write_bytes(const writer *w, bn_bytes bytes, bn_error *err) {
    bool ok = bn_write_all(w->fd, bytes.data, bytes.size) || bn_fail_system(err, "write the image");
    free(bytes.data);
    return ok;
}

static bool write_bitmap(writer *w, bn_error *err) {
    if (!gather_whole(w, err)) return false;
    stop_gathering(w);
    bn_image_order *order = w->order;
    layer *only = &w->layers[0];
    bn_look look = bn_exposure_adapt(&order->exposure, order->display, only->pass, &only->rows, 1);
    bn_bitmap bitmap = {0};
    bn_legend legend =
        bn_display_look(w->pool, &only->rows, only->pass, order->display, look, &bitmap);
    bn_legend_draw(&bitmap, legend, only->pass, bn_spec_is_calibrated(order->strips.render->spec));
    bn_picture_free(&only->rows);
    bn_bytes file;
    bool ok = order->request->format == BN__IMAGE_REQUEST__FORMAT__JPEG
                  ? bn_encode_jpeg(&bitmap, JPEG_QUALITY, &file, err)
                  : bn_encode_png(&bitmap, &file, err);
    bn_bitmap_free(&bitmap);
    return ok && write_bytes(w, file, err);
}

/* Its rows run from the bottom, so the strips do too. */
static bool write_pfm(writer *w, bn_error *err) {
    uint32_t width = w->shape.width, rows = w->order->strip_rows;
    if (dprintf(w->fd, "PF\n%u %u\n-1.0\n", width, w->shape.height) < 0)
        return bn_fail_system(err, "write the image");
    bn_vec3 row[BN_MAX_PICTURE_SIDE];
    for (uint32_t strip = (w->shape.height + rows - 1) / rows; strip-- > 0;) {
        uint32_t first = strip * rows, end = strip_end(w, first);
        if (!gather_rows(w, first, end, err)) return false;
        for (size_t y = end - first; y-- > 0;) {
            for (size_t x = 0; x < width; x++)
                row[x] = bn_planes_get(w->layers[0].rows.rgb, y * width + x);
            if (!bn_write_all(w->fd, row, width * sizeof *row))
                return bn_fail_system(err, "write the image");
        }
    }
    return true;
}

static bool write_exr_strip(writer *w, bn_exr_writer *exr, uint32_t first, bn_error *err) {
    uint32_t end = strip_end(w, first);
    if (!gather_rows(w, first, end, err)) return false;
    const float *planes[3 * MOST_LAYERS], **next = planes;
    for (const layer *each = w->layers; each < w->layers + w->layer_count; each++)
        for (size_t color = 0; color < (each->grey ? 1 : 3); color++)
            *next++ = each->rows.rgb[color];
    return bn_exr_add_rows(exr, w->pool, planes, end - first, err);
}

static bool write_exr(writer *w, bn_error *err) {
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (const layer *each = w->layers; each < w->layers + w->layer_count; each++) {
        if (each->grey) g_ptr_array_add(names, g_strdup(each->name));
        for (size_t color = 0; !each->grey && color < 3; color++)
            g_ptr_array_add(
                names, g_strdup_printf("%s%s%c", each->name, *each->name ? "." : "", "RGB"[color]));
    }
    bn_exr_header header = {w->shape.width,
                            w->shape.height,
                            (const char *const *)names->pdata,
                            names->len,
                            .in_nits = w->layers[0].pass <= BN__PASS__INDIRECT &&
                                       bn_spec_is_calibrated(w->order->strips.render->spec),
                            .latlong = w->order->strips.render->spec->camera->panorama};
    bn_exr_writer *exr = bn_exr_begin(w->fd, &header, err);
    if (!exr) return false;
    for (uint32_t first = 0; first < w->shape.height && write_exr_strip(w, exr, first, err);)
        first = strip_end(w, first);
    return bn_exr_end(exr, err);
}

bool bn_image_write(bn_image_order *order, int fd, bn_pool *pool, const atomic_bool *cancel,
                    bn_error *err) {
    writer w = {order,
                fd,
                pool,
                cancel,
                bn_shape_of(order->strips.render->spec),
                bn_strips_gather(&order->strips, order->display->gather, pool, cancel),
                bn_filter_scratch_create()};
    list_layers(&w);
    Bn__ImageRequest__Format format = order->request->format;
    bool ok = format == BN__IMAGE_REQUEST__FORMAT__EXR   ? write_exr(&w, err)
              : format == BN__IMAGE_REQUEST__FORMAT__PFM ? write_pfm(&w, err)
                                                         : write_bitmap(&w, err);
    stop_gathering(&w);
    for (size_t i = 0; i < w.layer_count; i++) {
        bn_picture_free(&w.layers[i].rows);
        g_free(w.layers[i].name);
    }
    return ok;
}
