#include "tests/training/example.h"

#include <err.h>
#include <stdio.h>
#include <string.h>

#include "shared/base/memory.h"

const bn_example_recipe bn_example_recipes[BN_EXAMPLE_FILMS] = {
    {"draft", 0, 1, .preview = true, .sparsity = 8},
    {"moving", 1, 1, .preview = true, .sparsity = 8, .carried = 24},
    {"2 quick", 32, 2, .preview = true},
    {"4 quick", 36, 4, .preview = true},
    {"1", 0, 1},
    {"2", 2, 2},
    {"4", 4, 4},
    {"8", 8, 8},
    {"16", 16, 16},
    {"32", 32, 32},
    {"128", 64, 128},
};

typedef struct {
    FILE *file;
    const char *path;
    bool reads;
} stream;

static stream open_stream(const char *path, bool reads) {
    stream s = {fopen(path, reads ? "rb" : "wb"), path, reads};
    if (!s.file) err(1, "%s", path);
    return s;
}

static void transfer(stream s, void *data, size_t bytes) {
    if ((s.reads ? fread(data, 1, bytes, s.file) : fwrite(data, 1, bytes, s.file)) != bytes)
        errx(1, "%s is incomplete", s.path);
}

static void transfer_contents(stream s, bn_example *example) {
    bn_guides *guides = example->guides;
    size_t pixels = (size_t)guides->camera.width * guides->camera.height;
    transfer(s, &example->exposure, sizeof example->exposure);
    transfer(s, example->target.rgb[0], 3 * pixels * sizeof(float));
    transfer(s, guides->depth, BN_GUIDE_PLANES * bn_planes_stride(pixels) * sizeof(float));
    for (bn_edge_row *row = guides->edges; row < guides->edges + guides->camera.height; row++) {
        transfer(s, &row->count, sizeof row->count);
        row->edges = bn_resize(row->edges, row->count, sizeof *row->edges);
        transfer(s, row->edges, row->count * sizeof *row->edges);
    }
    for (size_t i = 0; i < BN_EXAMPLE_FILMS; i++)
        transfer(s, example->films[i]->sums[0], bn_film_floats(example->films[i]) * sizeof(float));
    if (fclose(s.file) != 0) err(1, "%s", s.path);
}

bn_example bn_example_create(uint32_t width, uint32_t height) {
    bn_example example = {.guides = bn_guides_create(width, height)};
    for (size_t i = 0; i < BN_EXAMPLE_FILMS; i++) example.films[i] = bn_film_create(width, height);
    bn_picture_resize(&example.target, width, height);
    return example;
}

bn_example bn_example_variant(const bn_example *example, size_t index) {
    enum { MOST_PIXELS = 256 * 256 };
    static float sums[BN_PLANE_COUNT][MOST_PIXELS], target[3][MOST_PIXELS];
    static bn_film film;
    bn_example copy = *example;
    film = *example->films[index];
    copy.films[index] = &film;
    size_t bytes = sizeof(float) * film.width * film.height;
    if (bytes > sizeof *sums) errx(1, "an example has over %d pixels", MOST_PIXELS);
    for (size_t i = 0; i < BN_PLANE_COUNT; i++) film.sums[i] = memcpy(sums[i], film.sums[i], bytes);
    for (size_t c = 0; c < 3; c++)
        copy.target.rgb[c] = memcpy(target[c], copy.target.rgb[c], bytes);
    return copy;
}

void bn_example_save(bn_example *example, const char *path) {
    stream s = open_stream(path, false);
    transfer(s, &example->guides->camera, sizeof(bn_camera));
    transfer_contents(s, example);
}

bn_example bn_example_load(const char *path) {
    stream s = open_stream(path, true);
    bn_camera camera;
    transfer(s, &camera, sizeof camera);
    bn_example example = bn_example_create(camera.width, camera.height);
    example.guides->camera = camera;
    transfer_contents(s, &example);
    return example;
}

void bn_example_free(bn_example *example) {
    bn_guides_destroy(example->guides);
    for (size_t i = 0; i < BN_EXAMPLE_FILMS; i++) bn_film_destroy(example->films[i]);
    bn_picture_free(&example->target);
}
