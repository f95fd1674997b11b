#include "services/importer/obj/mtl.h"

#include <stdlib.h>
#include <string.h>

#include "services/importer/input/number.h"
#include "services/importer/input/path.h"
#include "services/importer/input/text.h"
#include "services/importer/raw/phong.h"

static const struct {
    const char *keyword;
    bn_phong_slot slot;
} MAPS[] = {
    {"map_Kd", BN_PHONG_COLOR},      {"map_d", BN_PHONG_ALPHA},      {"map_Ke", BN_PHONG_EMISSION},
    {"bump", BN_PHONG_BUMP},         {"map_bump", BN_PHONG_BUMP},    {"norm", BN_PHONG_BUMP},
    {"map_Pm", BN_PHONG_METAL},      {"map_Pr", BN_PHONG_ROUGHNESS}, {"map_Kn", BN_PHONG_BUMP},
    {"map_opacity", BN_PHONG_ALPHA},
};

typedef struct {
    bn_raw_scene *raw;
    bn_mtl_names *names;
    bn_phong phong; /* Without a name before the first newmtl. */
    float ambient, illumination, dissolve, transparency;
} reading;

/* Reads up to `most` finite numbers off *rest, and returns how many. */
static int read_numbers(char **rest, float *out, size_t most) {
    int count = 0;
    for (double value = 0; (size_t)count < most; count++) {
        const char *next = *rest;
        if (!bn_numbers_read(&next, &value, 1) || !isfinite((float)value)) break;
        out[count] = (float)value;
        *rest = (char *)next;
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
    float values[3] = {NAN, bn_text_is(option, "-s") ? 1 : 0};
    bool has_word = read_numbers(rest, values, 3) == 0;
    if (has_word && bn_text_is(bn_text_next_word(rest), "on") && bn_text_is(option, "-clamp"))
        map->wrap_u = map->wrap_v = BN__TEXTURE_USE__WRAP__CLAMP;
    if (has_word) return;
    if (bn_text_is(option, "-s"))
        map->scale = (bn_vec2){values[0], values[1]};
    else if (bn_text_is(option, "-o"))
        map->offset = (bn_vec2){values[0], values[1]};
    else if (bn_text_is(option, "-bm"))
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
        if (!bn_text_is(keyword, values[i].keyword)) continue;
        if (values[i].color) read_color(rest, values[i].color);
        if (values[i].number) read_numbers(&rest, values[i].number, 1);
    }
    for (size_t i = 0; i < BN_COUNT(MAPS); i++)
        if (bn_text_is(keyword, MAPS[i].keyword)) read_map(r, rest, &p->maps[MAPS[i].slot]);
}

/* Ns is made from the roughness, Ka holds the metal, and Tf the transmission. */
static void undo_principled(reading *r) {
    bn_phong *p = &r->phong;
    if (isnan(p->roughness) && p->shininess >= 0) p->roughness = 1 - sqrtf(p->shininess / 1000);
    if (isnan(p->metallic) && (r->illumination == 3 || r->illumination == 6))
        p->metallic = r->ambient;
    p->transmission = bn_max(p->filter.x, 0);
    p->filter = p->diffuse;
}

static void read_illumination(reading *r) {
    bn_phong *p = &r->phong;
    float brightest = bn_max_component(p->filter);
    p->mirrors = r->illumination == 3 || r->illumination == 5 || r->illumination == 8;
    p->transmission = r->illumination == 6 || r->illumination == 7;
    if (p->habits->mtl_filter_is_opacity && isnan(r->dissolve) && brightest < 1) {
        p->opacity = (p->filter.x + p->filter.y + p->filter.z) / 3;
        if (p->opacity > 0) p->diffuse = bn_scale(p->diffuse, 1 / p->opacity);
    }
    /* Files disagree on whether glass's filter is what passes or what is stopped: take its hue. */
    p->filter = brightest > 0 ? bn_scale(p->filter, 1 / brightest) : bn_splat(1);
}

static void finish_material(reading *r) {
    bn_phong *p = &r->phong;
    if (!p->name) return;
    /* Alone, a Tr of 1 is from an exporter that means opacity by it. */
    p->opacity =
        !isnan(r->dissolve) ? r->dissolve : (r->transparency < 1 ? 1 - r->transparency : 1);
    p->map_replaces_color = p->habits->mtl_map_replaces_color;
    if (p->habits->principled_in_phong)
        undo_principled(r);
    else
        read_illumination(r);
    uint32_t index = bn_phong_add(r->raw, p);
    g_autofree char *name = bn_text_printable(p->name, SIZE_MAX), *folded = bn_text_fold(name);
    bn_name_index_set(r->names->exact, name, index);
    bn_name_index_set(r->names->folded, folded, index);
}

static void read_library(bn_raw_scene *raw, const bn_blob *file, const bn_habits *habits,
                         bn_mtl_names *names) {
    g_autofree char *text = (char *)bn_text_of_file(file).data;
    g_autofree char *heading = bn_text_heading(text);
    if (bn_habits_of(heading)->signature) habits = bn_habits_of(heading);
    reading r = {raw, names, .phong = bn_phong_blank(NULL, habits)};
    for (char *lines = text, *rest; (rest = bn_text_next_line(&lines));) {
        const char *keyword = bn_text_next_word(&rest);
        if (bn_text_is(keyword, "newmtl")) {
            finish_material(&r);
            r.phong = bn_phong_blank(rest, habits);
            r.ambient = r.illumination = r.dissolve = r.transparency = NAN;
        } else {
            read_statement(&r, keyword, rest);
        }
    }
    finish_material(&r);
}

/* The line is one name with spaces in it, or else several names. */
bool bn_mtl_read(bn_raw_scene *raw, const char *files, const bn_habits *habits, bn_mtl_names *names,
                 bn_error *err) {
    g_autofree char *copy = bn_strdup(files);
    char *rest = unquoted(copy);
    const bn_blob *file = bn_files_find(raw->files, rest, err);
    if (!file && err->kind == BN_ERR_TOO_LARGE) return bn_fail(err, "%s: %s", files, err->text);
    bool found = file != NULL;
    if (file) read_library(raw, file, habits, names);
    while (!file && *rest) {
        const bn_blob *one = bn_files_find(raw->files, bn_text_next_word(&rest), &(bn_error){0});
        if (one) read_library(raw, one, habits, names);
        found |= one != NULL;
    }
    /* Model sites rename a scene's files, and leave the line as it was. */
    const char *scene = bn_path_file_name(bn_files_main_path(raw->files));
    g_autofree char *namesake =
        g_strdup_printf("%.*smtl", (int)(strlen(scene) - strlen(bn_path_extension(scene))), scene);
    file = found ? NULL : bn_files_find(raw->files, namesake, &(bn_error){0});
    if (file) read_library(raw, file, habits, names);
    if (!found && !file) bn_raw_note_missing(raw, "material file", files, err);
    return true;
}
