/* The textures that the materials use, at the largest size that leaves the scene room to render. */
#include "services/importer/compile/memo.h"
#include "services/importer/compile/steps.h"
#include "services/importer/images/follow_recipe.h"
#include "shared/scene/check.h"
#include "shared/scene/scene.h"

enum { SMALLEST_LIMIT_SIDE = 64 };

/* Of a renderer's memory. The rest is for the program, the light cache, maps and pictures. */
static const double SCENE_SHARE = 0.75;

typedef struct {
    bn_image_source source; /* With its file's data. */
    bool looked_for;
    uint32_t width, height; /* 0 if it cannot be used. */
    atomic_bool damaged;
} image_state;

typedef struct {
    bn_compiling *c;
    image_state *images;
    bn_recipe *recipes;  /* As the manifest's textures. */
    bool *all_opaque;    /* Likewise: a cut-out that turned out to have no alpha. */
    bn_memo *remembered; /* Likewise: zero unless an earlier import has made it. */
    size_t count;
    uint32_t max_side;
} texturing;

static void renumber_uses(texturing *t) {
    bn_raw_scene *raw = t->c->raw;
    uint32_t *numbers = bn_raw_alloc(raw, raw->recipes.count, sizeof *numbers);
    for (size_t i = 0; i < t->c->manifest->n_materials; i++) {
        Bn__TextureUse *uses[BN_MAX_MATERIAL_TEXTURES];
        for (size_t k = bn_material_textures(t->c->manifest->materials[i], uses); k-- > 0;) {
            uint32_t *number = &numbers[uses[k]->texture];
            if (!*number) {
                t->recipes[t->count++] = raw->recipes.items[uses[k]->texture];
                *number = (uint32_t)t->count;
            }
            uses[k]->texture = *number - 1;
        }
    }
}

/* Only an image past a limit fails: one that is missing or unreadable is a note. */
static bool look_for(texturing *t, int32_t index, bn_error *err) {
    if (index == BN_NO_IMAGE || t->images[index].looked_for) return true;
    bn_raw_scene *raw = t->c->raw;
    image_state *image = &t->images[index];
    bn_image_source *source = &image->source;
    *source = raw->images.items[index];
    image->looked_for = true;
    if (!source->data) {
        const bn_blob *file = bn_files_find(raw->files, source->name, err);
        if (!file && err->kind == BN_ERR_TOO_LARGE)
            return bn_fail(err, "%s: %s", source->name, err->text);
        if (!file) bn_raw_note_missing(raw, "texture", source->name, err);
        if (!file) return true;
        source->data = file->data;
        source->size = file->size;
    }
    if (!bn_image_measure(source, &image->width, &image->height, err))
        bn_raw_note(raw, "The texture %s is ignored: %s.", source->name, err->text);
    return bn_limit_check(raw->options, BN_LIMIT_TEXTURE_SIDE, fmax(image->width, image->height),
                          err) ||
           bn_fail(err, "%s: %s", source->name, err->text);
}

/* The first that can be used, whose size the texture takes; NULL if there is none. */
static const image_state *main_image(const texturing *t, const bn_recipe *recipe) {
    for (int i = 0; i < 2; i++)
        if (recipe->images[i] != BN_NO_IMAGE && t->images[recipe->images[i]].width)
            return &t->images[recipe->images[i]];
    return NULL;
}

static uint64_t bytes_within(const texturing *t, uint32_t max_side) {
    uint64_t bytes = 0;
    for (size_t i = 0; i < t->count; i++) {
        const image_state *image = main_image(t, &t->recipes[i]);
        if (!image) continue;
        uint32_t width = image->width, height = image->height;
        while (width > max_side || height > max_side) width /= 2, height /= 2;
        bytes += bn_texture_bytes(BN_TEXELS_SRGB, width ?: 1, height ?: 1);
    }
    return bytes;
}

static bool choose_max_side(texturing *t, bn_error *err) {
    uint32_t memory_mb = t->c->raw->options->memory_mb;
    double budget = SCENE_SHARE * memory_mb * BN_MEGABYTE;
    double geometry = (double)bn_manifest_memory_bytes(t->c->manifest);
    t->max_side = BN_MAX_TEXTURE_SIDE;
    uint64_t whole = bytes_within(t, t->max_side), bytes = whole;
    while (geometry + (double)bytes > budget && t->max_side > SMALLEST_LIMIT_SIDE)
        bytes = bytes_within(t, t->max_side /= 2);
    if (geometry + (double)bytes > budget)
        return bn_fail(err,
                       "the scene needs %.0f MB in each renderer, and the memory limit is %u MB; "
                       "raise it (in the chart, resources.limits.memory of direct and indirect)",
                       ceil((geometry + (double)bytes) / SCENE_SHARE / BN_MEGABYTE), memory_mb);
    if (bytes < whole)
        bn_raw_note(t->c->raw,
                    "Textures were halved to at most %u pixels a side, to fit the renderers' "
                    "memory limit of %u MB.",
                    t->max_side, memory_mb);
    return true;
}

/* False if the texture is not to be remembered. One with a damaged image needs its note again. */
static bool memo_key(const texturing *t, const bn_recipe *recipe, bn_hash *key) {
    bn_image_source sources[2] = {{""}, {""}};
    for (int i = 0; i < 2; i++) {
        if (recipe->images[i] == BN_NO_IMAGE) continue;
        const image_state *image = &t->images[recipe->images[i]];
        if (!image->source.named_by_hash || atomic_load(&image->damaged)) return false;
        sources[i] = image->source;
    }
    *key = bn_memo_key("texture %d %u %s %d %s %d", recipe->kind, t->max_side, sources[0].name,
                       sources[0].only_channel, sources[1].name, sources[1].only_channel);
    return true;
}

static void remember_textures(const texturing *t, Bn__BlobRef **blobs) {
    for (size_t i = 0; blobs && i < t->count; i++) {
        bn_hash key;
        bn_memo memo = {.size = blobs[i]->size};
        if (!t->remembered[i].size && memo_key(t, &t->recipes[i], &key) &&
            bn_hash_from_ref(blobs[i], &memo.hash))
            bn_memo_keep(t->c->raw->options->store, &key, &memo);
    }
}

static void keep_one_channel(bn_image *image, int channel) {
    for (size_t i = 0; i < (size_t)image->width * image->height; i++) {
        uint8_t *texel = image->texels[i];
        texel[0] = texel[1] = texel[2] = texel[channel];
        texel[3] = UINT8_MAX;
    }
}

static bn_bytes make_texture(void *context, size_t index, Bn__BlobRef *stored) {
    texturing *t = context;
    const bn_recipe *recipe = &t->recipes[index];
    bn_hash key;
    bn_memo memo;
    if (memo_key(t, recipe, &key) && bn_memo_find(t->c->raw->options->store, &key, &memo)) {
        t->remembered[index] = memo;
        *stored = bn_blob_ref(&t->remembered[index].hash, memo.size);
        return (bn_bytes){0};
    }
    bn_image images[2] = {0};
    for (int i = 0; i < 2; i++) {
        image_state *image =
            recipe->images[i] == BN_NO_IMAGE ? NULL : &t->images[recipe->images[i]];
        if (image && image->width &&
            !bn_image_decode(&image->source, i == 0 && bn_recipe_is_color(recipe->kind),
                             &images[i]))
            atomic_store(&image->damaged, true);
        if (images[i].texels && image && image->source.only_channel)
            keep_one_channel(&images[i], image->source.only_channel - 1);
    }
    t->all_opaque[index] = recipe->kind == BN_RECIPE_CUT_OUT && !bn_image_has_alpha(&images[0]);
    return bn_recipe_follow(recipe, images, t->max_side);
}

bool bn_compile_textures(bn_compiling *c, bn_error *err) {
    bn_raw_scene *raw = c->raw;
    texturing t = {c, bn_raw_alloc(raw, raw->images.count, sizeof(image_state)),
                   bn_raw_alloc(raw, raw->recipes.count, sizeof(bn_recipe)),
                   bn_raw_alloc(raw, raw->recipes.count, sizeof(bool)),
                   bn_raw_alloc(raw, raw->recipes.count, sizeof(bn_memo))};
    renumber_uses(&t);
    for (const bn_recipe *recipe = t.recipes; recipe < t.recipes + t.count; recipe++) {
        if (!look_for(&t, recipe->images[0], err) || !look_for(&t, recipe->images[1], err))
            return false;
        raw->textures_read += main_image(&t, recipe) != NULL;
    }
    if (!choose_max_side(&t, err)) return false;
    c->manifest->textures = bn_compile_blobs(c, t.count, make_texture, &t, err);
    c->manifest->n_textures = t.count;
    remember_textures(&t, c->manifest->textures);
    for (size_t i = 0; i < c->manifest->n_materials; i++) {
        Bn__Material *m = c->manifest->materials[i];
        if (m->color_texture && t.all_opaque[m->color_texture->texture] && m->alpha == 1)
            m->alpha_mode = BN__MATERIAL__ALPHA_MODE__OPAQUE;
    }
    for (const image_state *image = t.images; image < t.images + raw->images.count; image++)
        if (atomic_load(&image->damaged))
            bn_raw_note(raw, "The texture %s is ignored: it is damaged.", image->source.name);
    return c->manifest->textures != NULL;
}
