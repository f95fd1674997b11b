/* OBJ. assimp reads only tidy text, so it is given a copy with just the geometry, one way to spell
 * each thing, and numbers for the materials' names. */
#include <assimp/cimport.h>
#include <assimp/material.h>
#include <assimp/postprocess.h>
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "services/importer/assimp/load.h"
#include "services/importer/assimp/mtl.h"
#include "services/importer/assimp/phong.h"
#include "services/importer/assimp/readers.h"
#include "services/importer/input/text.h"
#include "shared/base/memory.h"

typedef struct {
    bn_raw_scene *raw;
    FILE *out;
    json_t *defined; /* The raw scene's index of each material in the MTL files, by name. */
    json_t *numbers; /* The number that stands for each name that is used... */
    json_t *used;    /* ...and those names in order. */
    bool has_normals, smooth;
    uint64_t faces;
} tidying;

static void use_material(tidying *t, const char *name) {
    char *key = bn_mtl_key(name);
    if (!json_object_get(t->numbers, key)) {
        json_object_set_new(t->numbers, key, json_integer((json_int_t)json_array_size(t->used)));
        json_array_append_new(t->used, json_string(key));
    }
    fprintf(t->out, "usemtl %lld\n", json_integer_value(json_object_get(t->numbers, key)));
    free(key);
}

static void copy_numbers(tidying *t, const char *keyword, char *rest) {
    fputs_unlocked(keyword, t->out);
    *strchrnul(rest, '#') = 0;
    for (const char *word; *(word = bn_text_next_word(&rest));) {
        putc_unlocked(' ', t->out);
        fputs_unlocked(word, t->out);
    }
    putc_unlocked('\n', t->out);
}

static void tidy_line(tidying *t, char *rest) {
    char *keyword = bn_text_next_word(&rest);
    for (char *c = keyword; *c; c++) *c = (char)tolower((unsigned char)*c);
    bool is_face = strcmp(keyword, "f") == 0, is_normal = strcmp(keyword, "vn") == 0;
    t->faces += is_face;
    t->has_normals |= is_normal;
    if (is_face || is_normal || strcmp(keyword, "v") == 0 || strcmp(keyword, "vt") == 0)
        copy_numbers(t, keyword, rest);
    else if (strcmp(keyword, "usemtl") == 0)
        use_material(t, rest);
    else if (strcmp(keyword, "mtllib") == 0)
        bn_mtl_read(t->raw, rest, t->defined);
    else if (strcmp(keyword, "s") == 0)
        t->smooth |= strtol(rest, NULL, 10) > 0 || strcasecmp(rest, "on") == 0;
    else if (strcmp(keyword, "l") == 0 || strcmp(keyword, "p") == 0)
        bn_raw_note(t->raw, BN_NOTE_POINTS_AND_LINES);
}

static bn_bytes tidy(tidying *t, const bn_blob *file) {
    char *text = (char *)bn_text_of_file(file).data, *tidied = NULL;
    size_t size = 0;
    t->out = open_memstream(&tidied, &size);
    if (!t->out) abort();
    fputs("o scene\n", t->out);
    use_material(t, "Default");
    for (char *lines = text, *line; (line = bn_text_next_line(&lines));) tidy_line(t, line);
    fclose(t->out);
    free(text);
    return (bn_bytes){(uint8_t *)tidied, size};
}

static const json_t *find_material(const json_t *defined, const char *name) {
    const json_t *index = json_object_get(defined, name), *other = NULL;
    const char *other_name = NULL;
    json_object_foreach ((json_t *)defined, other_name, other)
        if (!index && strcasecmp(other_name, name) == 0) index = other;
    return index;
}

static uint32_t material_for(tidying *t, const struct aiMaterial *material, bool painted) {
    struct aiString number = {0};
    aiGetMaterialString(material, AI_MATKEY_NAME, &number);
    size_t used = strtoul(number.data, NULL, 10);
    const char *name = json_string_value(json_array_get(t->used, used));
    const json_t *index = find_material(t->defined, name);
    if (index) return (uint32_t)json_integer_value(index);
    if (used > 0 && json_object_size(t->defined) > 0)
        bn_raw_note(t->raw, "The material \"%s\" is not defined, so it is grey.", name);
    bn_phong plain = bn_phong_blank(name);
    if (painted) plain.diffuse = bn_splat(1);
    return bn_phong_add(t->raw, &plain);
}

static bool add_scene(tidying *t, const struct aiScene *scene, bn_error *err) {
    uint32_t *materials = bn_raw_alloc(t->raw, scene->mNumMaterials, sizeof *materials);
    bool *known = bn_raw_alloc(t->raw, scene->mNumMaterials, sizeof *known);
    for (unsigned i = 0; i < scene->mNumMeshes; i++) {
        unsigned index = scene->mMeshes[i]->mMaterialIndex;
        if (index >= scene->mNumMaterials || known[index]) continue;
        materials[index] = material_for(t, scene->mMaterials[index], scene->mMeshes[i]->mColors[0]);
        known[index] = true;
    }
    return bn_assimp_add_scene(t->raw, scene, materials, err);
}

bool bn_obj_read(bn_raw_scene *raw, const bn_blob *file, bn_error *err) {
    tidying t = {raw, NULL, json_object(), json_object(), json_array()};
    bn_bytes text = tidy(&t, file);
    const struct aiScene *scene = NULL;
    if (t.faces == 0)
        bn_error_set(err, "the file has no faces: it is truncated, or not an OBJ");
    else if (bn_limit_check(raw->options, BN_LIMIT_TRIANGLES, (double)t.faces, err))
        scene = bn_assimp_load(text, "obj",
                               t.smooth && !t.has_normals ? aiProcess_GenSmoothNormals : 0, err);
    free(text.data);
    bool ok = scene && add_scene(&t, scene, err);
    aiReleaseImport(scene);
    json_decref(t.defined);
    json_decref(t.numbers);
    json_decref(t.used);
    return ok;
}
