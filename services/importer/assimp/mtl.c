#include "services/importer/assimp/mtl.h"

#include <stdlib.h>
#include <string.h>

#include "services/importer/assimp/phong.h"
#include "services/importer/input/text.h"
#include "shared/base/memory.h"

static const struct {
    const char *keyword;
    bn_phong_slot slot;
} MAPS[] = {
    {"map_Kd", BN_PHONG_COLOR}, {"map_d", BN_PHONG_ALPHA},      {"map_Ke", BN_PHONG_EMISSION},
    {"bump", BN_PHONG_BUMP},    {"map_bump", BN_PHONG_BUMP},    {"norm", BN_PHONG_BUMP},
    {"map_Pm", BN_PHONG_METAL}, {"map_Pr", BN_PHONG_ROUGHNESS}, {"map_Kn", BN_PHONG_BUMP},
};

typedef struct {
    bn_raw_scene *raw;
    json_t *indices;
    bool from_blender, from_sketchup; /* Each has habits of its own, and signs its files. */
    bn_phong phong;                   /* Without a name before the first newmtl. */
    float ambient, illumination, dissolve, transparency;
} reading;

static bool is(const char *word, const char *keyword) { return strcasecmp(word, keyword) == 0; }

/* Reads up to `most` numbers off *rest, and returns how many. A comma is a decimal point. */
static int read_numbers(char **rest, float *out, int most) {
    int count = 0;
    for (; count < most; count++) {
        char word[40], *end = NULL;
        size_t length = strcspn(*rest, " \t#");
        snprintf(word, sizeof word, "%.*s", (int)length, *rest);
        *strchrnul(word, ',') = strchr(word, ',') ? '.' : 0;
        float value = strtof(word, &end);
        if (length == 0 || *end || !isfinite(value)) break;
        out[count] = value;
        *rest += length + strspn(*rest + length, " \t");
    }
    return count;
}

static void read_color(char *rest, bn_vec3 *out) {
    float rgb[3];
    int count = read_numbers(&rest, rgb, 3);
    if (count > 0) *out = count == 3 ? bn_v3(rgb[0], rgb[1], rgb[2]) : bn_splat(rgb[0]);
}

static void read_option(char **rest, bn_phong_map *map) {
    const char *option = bn_text_next_word(rest);
    float values[3] = {NAN, is(option, "-s") ? 1 : 0};
    if (read_numbers(rest, values, 3) == 0)
        map->clamped |= is(bn_text_next_word(rest), "on") && is(option, "-clamp");
    else if (is(option, "-s"))
        map->scale = (bn_vec2){values[0], values[1]};
    else if (is(option, "-o"))
        map->offset = (bn_vec2){values[0], values[1]};
    else if (is(option, "-bm"))
        map->strength = values[0];
}

static char *unquoted(char *text) {
    size_t length = strlen(text);
    if (length < 2 || *text != '"' || text[length - 1] != '"') return text;
    text[length - 1] = 0;
    return text + 1;
}

static void read_map(reading *r, char *rest, bn_phong_map *map) {
    while (*rest == '-' && strpbrk(rest, " \t")) read_option(&rest, map);
    if (*rest) map->image = bn_raw_add_image(r->raw, (bn_image_source){unquoted(rest)});
}

static void read_statement(reading *r, const char *keyword, char *rest) {
    bn_phong *p = &r->phong;
    const struct {
        const char *keyword;
        bn_vec3 *color;
        float *number;
    } values[] = {
        {"Kd", &p->diffuse},
        {"Ks", &p->specular},
        {"Ke", &p->emission},
        {"Tf", &p->filter},
        {"Ka", .number = &r->ambient},
        {"Ns", .number = &p->shininess},
        {"Ni", .number = &p->ior},
        {"Pr", .number = &p->roughness},
        {"d", .number = &r->dissolve},
        {"Tr", .number = &r->transparency},
        {"Pm", .number = &p->metallic},
        {"illum", .number = &r->illumination},
    };
    for (size_t i = 0; i < BN_COUNT(values); i++) {
        if (!is(keyword, values[i].keyword)) continue;
        if (values[i].color) read_color(rest, values[i].color);
        if (values[i].number) read_numbers(&rest, values[i].number, 1);
    }
    for (size_t i = 0; i < BN_COUNT(MAPS); i++)
        if (is(keyword, MAPS[i].keyword)) read_map(r, rest, &p->maps[MAPS[i].slot]);
}

/* Blender keeps its roughness in Ns, and its metal in Ka. */
static void undo_blender(reading *r) {
    bn_phong *p = &r->phong;
    if (isnan(p->roughness) && p->shininess >= 0) p->roughness = 1 - sqrtf(p->shininess / 1000);
    if (isnan(p->metallic) && (r->illumination == 3 || r->illumination == 6))
        p->metallic = r->ambient;
    p->mirrors = p->refracts = false;
}

static void finish_material(reading *r) {
    bn_phong *p = &r->phong;
    if (!p->name) return;
    /* Alone, a Tr of 1 is from an exporter that means opacity by it. */
    p->opacity =
        !isnan(r->dissolve) ? r->dissolve : (r->transparency < 1 ? 1 - r->transparency : 1);
    p->mirrors = r->illumination == 3 || r->illumination == 5 || r->illumination == 8;
    p->refracts = r->illumination == 6 || r->illumination == 7;
    if (r->from_blender) undo_blender(r);
    /* SketchUp's colour is the mean of the texture, not a factor on it. */
    if (r->from_sketchup && p->maps[BN_PHONG_COLOR].image != BN_NO_IMAGE) p->diffuse = bn_splat(1);
    char *key = bn_mtl_key(p->name);
    json_object_set_new(r->indices, key, json_integer(bn_phong_add(r->raw, p)));
    free(key);
}

static void read_library(bn_raw_scene *raw, const bn_blob *file, json_t *indices) {
    char *text = (char *)bn_text_of_file(file).data;
    reading r = {raw, indices, .phong = bn_phong_blank(NULL)};
    for (char *lines = text, *rest; (rest = bn_text_next_line(&lines));) {
        r.from_blender |= *rest == '#' && strcasestr(rest, "Blender");
        r.from_sketchup |= *rest == '#' && strcasestr(rest, "SketchUp");
        const char *keyword = bn_text_next_word(&rest);
        if (is(keyword, "newmtl")) {
            finish_material(&r);
            r.phong = bn_phong_blank(rest);
            r.ambient = r.illumination = r.dissolve = r.transparency = NAN;
        } else {
            read_statement(&r, keyword, rest);
        }
    }
    finish_material(&r);
    free(text);
}

/* The line is one name with spaces in it, or else several names. */
void bn_mtl_read(bn_raw_scene *raw, const char *names, json_t *indices) {
    char *copy = bn_strdup(names), *rest = unquoted(copy);
    bn_error why_not;
    const bn_blob *file = bn_files_find(raw->files, rest, &why_not);
    bool found = file != NULL;
    if (file) read_library(raw, file, indices);
    while (!file && *rest) {
        const bn_blob *one = bn_files_find(raw->files, bn_text_next_word(&rest), &(bn_error){0});
        if (one) read_library(raw, one, indices);
        found |= one != NULL;
    }
    if (!found) bn_raw_note_missing(raw, "material file", names, &why_not);
    free(copy);
}

char *bn_mtl_key(const char *name) { return bn_text_printable(name, SIZE_MAX); }
