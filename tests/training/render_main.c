/* render ROOM.glb OUT.example SEED [SIDE]: renders a square piece of one of a room's views, at a
 * size of picture that SEED also chooses. ROOM.json gives its daylight, as rooms.py writes it.
 * The target is Open Image Denoise's picture of all the final samples. */
#include <err.h>
#include <glib.h>
#include <stdlib.h>
#include <string.h>

#include "services/importer/import.h"
#include "shared/base/memory.h"
#include "shared/base/message.h"
#include "shared/base/rng.h"
#include "shared/gather/gather.h"
#include "shared/render/trace.h"
#include "shared/scene/store.h"
#include "tests/training/example.h"

enum {
    USUAL_SIDE = 128,
    PLACES_TRIED = 6,
    SPEC_WIDTH = 640,
    SMALL_WIDTH = 256,
    SMALL_HEIGHT = 144
};
static const uint32_t HEIGHTS[] = {180, 360, 360, 360, 720};

static char store[] = "/tmp/bounce-training-XXXXXX";
static bn_error problem;
static bn_pool *pool;
static bn_prepared_scene *prepared;
static Bn__Sampling sampling = BN__SAMPLING__INIT;
static Bn__RenderSpec spec = BN__RENDER_SPEC__INIT;

static void require(bool ok) {
    if (!ok) errx(1, "%s", problem.text);
}

static Bn__BlobRef import(const char *path, bool environment, bn_hash *hash) {
    bn_import_options options = bn_import_defaults();
    options.path = options.name = path;
    options.store = store;
    options.temporary = true;
    options.environment = environment;
    json_auto_t *report = bn_import(&options, &problem);
    require(report && bn_hash_from_text(json_string_value(json_object_get(report, "hash")), hash));
    return bn_blob_ref(hash, (uint64_t)json_integer_value(json_object_get(report, "size")));
}

static Bn__Environment *daylight_of(const char *room) {
    static Bn__Environment environment = BN__ENVIRONMENT__INIT;
    static Bn__BlobRef map;
    static bn_hash hash;
    int stem = (int)(strlen(room) - strlen(".glb"));
    g_autofree char *edits_path = bn_format("%.*s.json", stem, room);
    g_autofree char *map_path = bn_format("%.*s.hdr", stem, room);
    json_auto_t *edits = json_load_file(edits_path, 0, NULL);
    json_t *fields = json_object_get(edits, "environment"), *sun = json_object_get(fields, "sun");
    if (json_object_get(fields, "map")) {
        environment.kind = BN__ENVIRONMENT__KIND__MAP;
        map = import(map_path, true, &hash);
        environment.map = &map;
    } else if (sun) {
        environment.kind = BN__ENVIRONMENT__KIND__SKY;
        environment.sun_elevation_deg = json_number_value(json_object_get(sun, "elevation_deg"));
        environment.sun_azimuth_deg = json_number_value(json_object_get(sun, "azimuth_deg"));
    }
    return &environment;
}

static void open_room(const char *path, uint32_t seed) {
    static bn_hash hash;
    static Bn__BlobRef scene;
    static Bn__Lighting lighting = BN__LIGHTING__INIT;

    scene = import(path, false, &hash);
    lighting.environment = daylight_of(path);
    sampling.width = SPEC_WIDTH; /* So smaller pictures get the edges of a draft. */
    sampling.height = SPEC_WIDTH * 9 / 16;
    sampling.seed = seed;
    spec.scene = &scene;
    spec.lighting = &lighting;
    spec.sampling = &sampling;
    prepared = bn_prepared_scene_create(&spec, NULL, bn_store_source(store), 1, &problem);
    require(prepared);
    const Bn__Manifest *manifest = bn_prepared_scene_manifest(prepared);
    spec.camera = manifest->cameras[seed % manifest->n_cameras];
}

/* Adds the job's tile to films of that size. The second may be NULL. */
static void trace(bn_job job, bn_film *film, bn_film *also) {
    float *sums = bn_alloc(bn_job_floats(&job), sizeof *sums);
    bn_trace_job(prepared, pool, &spec, &job, NULL, sums);
    job.tile.x = job.tile.y = 0;
    bn_film_add(film, &job, sums);
    if (also) bn_film_add(also, &job, sums);
    free(sums);
}

static void gather(const bn_film *film, const bn_guides *guides, Bn__Gather__Mode mode,
                   bn_picture *out) {
    Bn__Gather settings = BN__GATHER__INIT;
    BN_SET(&settings, mode, mode);
    bn_filter_scratch *scratch = bn_filter_scratch_create();
    require(bn_gather(scratch, pool, &(bn_filter_input){film, guides}, &settings, BN__PASS__BEAUTY,
                      NULL, out, &problem));
    bn_filter_scratch_destroy(scratch);
}

static double brightness(const bn_picture *picture, size_t pixel) {
    return (picture->rgb[0][pixel] + picture->rgb[1][pixel] + picture->rgb[2][pixel]) / 3;
}

static double shown(const bn_picture *picture, size_t pixel, float exposure) {
    return sqrt(1 - 1 / (1 + exposure * brightness(picture, pixel)));
}

/* This also fills the light cache, as a whole preview would. */
static bn_picture small_picture(void) {
    bn_film *film = bn_film_create(SMALL_WIDTH, SMALL_HEIGHT);
    bn_guides *guides = bn_guides_create(SMALL_WIDTH, SMALL_HEIGHT);
    bn_picture picture = {0};
    trace((bn_job){SMALL_WIDTH,
                   SMALL_HEIGHT,
                   {0, 0, SMALL_WIDTH, SMALL_HEIGHT},
                   64,
                   2,
                   BN_BOTH_HALVES,
                   true},
          film, NULL);
    gather(film, guides, BN__GATHER__MODE__OIDN, &picture);
    bn_film_destroy(film);
    bn_guides_destroy(guides);
    return picture;
}

/* As the benchmarks expose a picture. */
static float exposure_of(const bn_picture *picture) {
    const size_t pixels = (size_t)picture->width * picture->height;
    double mean = 0, logarithm = 0;
    for (size_t i = 0; i < pixels; i++) mean += brightness(picture, i) / (double)pixels;
    for (size_t i = 0; i < pixels; i++)
        logarithm += log(brightness(picture, i) + 1e-3 * mean) / (double)pixels;
    return (float)(0.18 / exp(logarithm));
}

static void trace_guides(bn_job job, bn_guides *guides) {
    Bn__Vec3 origin = bn_manifest_origin(bn_prepared_scene_manifest(prepared));
    bn_camera whole = bn_camera_make(spec.camera, &origin, job.width, job.height);
    guides->camera = bn_camera_rows(&whole, job.tile.y, job.tile.height);
    guides->camera.width = job.tile.width;
    guides->camera.shift_px.x += (float)job.tile.x + ((float)job.tile.width - (float)job.width) / 2;
    Bn__Sampling size = sampling;
    Bn__RenderSpec cropped = spec;
    cropped.sampling = &size;
    if (job.width >= SPEC_WIDTH) size.width = job.tile.width;
    bn_trace_guide_rows(prepared, pool, &cropped, NULL, guides);
}

static void trace_film(bn_job job, const bn_example_recipe *recipe, bn_film *film, bn_film *all) {
    job.first_sample = recipe->first_sample;
    job.samples = recipe->samples;
    job.preview = recipe->preview;
    job.sparsity = recipe->sparsity;
    trace(job, film, recipe->preview ? NULL : all);
    job.halves = BN_INDIRECT_HALF;
    for (uint32_t i = 0; i < recipe->carried; i++) {
        job.first_sample++;
        trace(job, film, NULL);
    }
}

/* It starts on a multiple of the sparsity, so that sparse jobs cover the same pixels of it. */
static uint32_t random_start(bn_rng *rng, uint32_t length, uint32_t side) {
    return bn_rng_below(rng, length - side + 1) & ~7u;
}

/* How much there is to get wrong in a tile of the small picture: its steps of brightness. */
static double detail_in(const bn_picture *small, float exposure, const bn_job *job) {
    size_t left = job->tile.x * small->width / job->width,
           top = job->tile.y * small->height / job->height;
    size_t side = job->tile.height * small->height / job->height;
    double sum = 0;
    for (size_t y = top; y + 1 < top + side; y++)
        for (size_t x = left; x + 1 < left + side; x++) {
            size_t pixel = y * small->width + x;
            double here = shown(small, pixel, exposure);
            sum += fabs(shown(small, pixel + 1, exposure) - here) +
                   fabs(shown(small, pixel + small->width, exposure) - here);
        }
    return sum;
}

/* Of a few random places, that with the most detail: most of a room is plain wall. */
static bn_tile busy_tile(bn_job job, const bn_picture *small, float exposure, bn_rng *rng) {
    bn_tile best = job.tile;
    double most = 0;
    for (uint32_t i = 0; i < PLACES_TRIED; i++) {
        job.tile.x = random_start(rng, job.width, job.tile.width);
        job.tile.y = random_start(rng, job.height, job.tile.height);
        double detail = detail_in(small, exposure, &job);
        if (detail >= most) best = job.tile, most = detail;
    }
    return best;
}

int main(int count, char **words) {
    if (count < 4) errx(2, "usage: %s ROOM.glb OUT.example SEED [SIDE]", words[0]);
    uint32_t seed = (uint32_t)strtoul(words[3], NULL, 10);
    uint32_t side = count > 4 ? (uint32_t)strtoul(words[4], NULL, 10) : USUAL_SIDE;
    if (!mkdtemp(store)) err(1, "%s", store);
    pool = bn_pool_create(1);
    open_room(words[1], seed);
    bn_path_remove(store);

    bn_rng rng = bn_rng_seed(seed);
    uint32_t height = HEIGHTS[count > 4 ? 1 : bn_rng_below(&rng, BN_COUNT(HEIGHTS))];
    bn_job job = {height * 16 / 9, height, {0, 0, side, side}, .halves = BN_BOTH_HALVES};
    if (job.width > SPEC_WIDTH) sampling.width = job.width, sampling.height = job.height;
    bn_example example = bn_example_create(side, side);
    bn_film *all = bn_film_create(side, side);
    bn_picture small = small_picture();
    example.exposure = exposure_of(&small);
    job.tile = busy_tile(job, &small, example.exposure, &rng);
    trace_guides(job, example.guides);
    for (size_t i = 0; i < BN_EXAMPLE_FILMS; i++)
        trace_film(job, &bn_example_recipes[i], example.films[i], all);
    gather(all, example.guides, BN__GATHER__MODE__OIDN, &example.target);
    bn_example_save(&example, words[2]);
    return 0;
}
