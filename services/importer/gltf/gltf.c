/* The container, and what the file as a whole asks of us. */
#include "services/importer/gltf/gltf.h"

#include <stdlib.h>
#include <string.h>

#include "services/importer/gltf/document.h"
#include "services/importer/input/text.h"
#include "services/importer/raw/habits.h"
#include "shared/base/memory.h"

enum { GLB_HEADER_BYTES = 12, CHUNK_HEADER_BYTES = 8 };

static const char *const SUPPORTED[] = {
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_draco_mesh_compression",
    "KHR_lights_punctual",
    "KHR_materials_clearcoat",
    "KHR_materials_diffuse_transmission",
    "KHR_materials_emissive_strength",
    "KHR_materials_ior",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_sheen",
    "KHR_materials_specular",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_materials_variants",
    "KHR_materials_volume",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_node_visibility",
    "KHR_texture_transform",
};

static uint32_t word_at(const uint8_t *data) {
    uint32_t word;
    memcpy(&word, data, sizeof word);
    return word;
}

static bool split_glb(const bn_blob *file, bn_slice *json, bn_slice *binary, bn_error *err) {
    if (file->size < GLB_HEADER_BYTES) return bn_fail(err, "the file is truncated");
    uint32_t version = word_at(file->data + 4);
    size_t size = word_at(file->data + 8);
    if (version != 2)
        return bn_fail(err, "this is glTF version %u; export it as glTF 2.0", version);
    if (size > file->size)
        return bn_fail(err, "the file is truncated: it has %zu of its %zu bytes", file->size, size);
    for (size_t at = GLB_HEADER_BYTES; at + CHUNK_HEADER_BYTES <= size;) {
        const uint8_t *type = file->data + at + 4;
        bn_slice chunk = {file->data + at + CHUNK_HEADER_BYTES, word_at(file->data + at)};
        at += CHUNK_HEADER_BYTES + chunk.size;
        if (at > size) return bn_fail(err, "the file is truncated: a chunk runs past its end");
        if (!json->data && memcmp(type, "JSON", 4) == 0) *json = chunk;
        if (!binary->data && memcmp(type, "BIN\0", 4) == 0) *binary = chunk;
    }
    return json->data || bn_fail(err, "the file is damaged: it has no JSON chunk");
}

static bool parse(bn_gltf *gltf, const bn_blob *file, bn_error *err) {
    bn_slice json = {0};
    if (file->size < 4 || memcmp(file->data, "glTF", 4) != 0)
        json = (bn_slice){file->data, file->size};
    else if (!split_glb(file, &json, &gltf->binary_chunk, err))
        return false;

    bn_bytes text = bn_text_of_file(&(bn_blob){.data = json.data, .size = json.size});
    if (!g_utf8_validate((char *)text.data, -1, NULL)) {
        g_autofree char *from_windows = (char *)text.data;
        text.data = (uint8_t *)bn_text_utf8(from_windows, "CP1252");
    }
    json_error_t fault;
    gltf->root = json_loads((char *)text.data, JSON_DECODE_INT_AS_REAL, &fault);
    free(text.data);
    if (gltf->root) return true;
    if (json_error_code(&fault) == json_error_stack_overflow)
        return bn_fail(err, "the nesting of its JSON is deeper than the limit of %d levels",
                       JSON_PARSER_MAX_DEPTH);
    bool cut = json_error_code(&fault) == json_error_premature_end_of_input;
    return bn_fail(err, "%s: malformed JSON at line %d: %s",
                   cut ? "the file is truncated" : "this is not valid glTF", fault.line,
                   fault.text);
}

static bool check_version(const bn_gltf *gltf, bn_error *err) {
    const json_t *asset = json_object_get(gltf->root, "asset");
    if (!asset) return bn_fail(err, "this is JSON but not glTF: it has no \"asset\"");
    const char *version = bn_gltf_text(asset, "version");
    if (*version && *version != '2')
        return bn_fail(err, "this is glTF version %.20s; export it as glTF 2.0", version);
    return true;
}

/* NULL for one that is supported. */
static const char *unsupported_name(const json_t *extension) {
    const char *name = json_string_value(extension);
    for (size_t i = 0; name && i < BN_COUNT(SUPPORTED); i++)
        if (strcmp(name, SUPPORTED[i]) == 0) return NULL;
    return name;
}

static bool check_extensions(const bn_gltf *gltf, bn_error *err) {
    size_t i = 0;
    const json_t *extension = NULL;
    json_array_foreach (json_object_get(gltf->root, "extensionsRequired"), i, extension) {
        const char *name = unsupported_name(extension);
        if (name && strcmp(name, "KHR_texture_basisu") == 0)
            return bn_fail(err,
                           "its textures are KTX2 (%s), which Bounce does not read; download or "
                           "export it with PNG or JPEG textures",
                           name);
        if (name)
            return bn_fail(err,
                           "it requires the extension %.100s, which Bounce does not support; "
                           "export it without",
                           name);
    }
    json_array_foreach (json_object_get(gltf->root, "extensionsUsed"), i, extension) {
        const char *name = unsupported_name(extension);
        if (name) bn_raw_note(gltf->raw, "The extension %.100s is ignored.", name);
    }
    return true;
}

static void choose_variant(bn_gltf *gltf) {
    bn_raw_scene *raw = gltf->raw;
    const char *wanted = raw->options->variant;
    size_t i = 0;
    const json_t *variant = NULL;
    json_array_foreach (
        json_object_get(bn_gltf_extension(gltf->root, "KHR_materials_variants"), "variants"), i,
        variant) {
        const char *name = bn_raw_add_variant(raw, bn_gltf_text(variant, "name"));
        if (!wanted || strcmp(name, wanted) != 0) continue;
        raw->variant = name;
        gltf->variant = i;
    }
    if (wanted && !raw->variant)
        bn_raw_note(raw, "The file has no material variant called \"%s\".", wanted);
}

static void *table_for(bn_gltf *gltf, const char *name, size_t item_size) {
    return bn_raw_alloc(gltf->raw, bn_gltf_count(gltf, name) + 1, item_size);
}

bool bn_gltf_read(bn_raw_scene *raw, const bn_blob *file, bn_error *err) {
    bn_gltf gltf = {.raw = raw, .variant = BN_GLTF_NONE, .meshes_read = bn_name_index_create()};
    bool ok = parse(&gltf, file, err) && check_version(&gltf, err) && check_extensions(&gltf, err);
    if (ok) {
        gltf.buffers = table_for(&gltf, "buffers", sizeof *gltf.buffers);
        gltf.views = table_for(&gltf, "bufferViews", sizeof *gltf.views);
        gltf.materials = table_for(&gltf, "materials", sizeof *gltf.materials);
        gltf.world = table_for(&gltf, "nodes", sizeof *gltf.world);
        gltf.images = table_for(&gltf, "images", sizeof *gltf.images);
        for (size_t i = 0; i < bn_gltf_count(&gltf, "images"); i++) gltf.images[i] = BN_NO_IMAGE;
        bn_raw_declare_unit(raw, 1);
        choose_variant(&gltf);
        ok = bn_gltf_read_materials(&gltf, err) && bn_gltf_read_nodes(&gltf, err);
    }
    if (ok && bn_habits_of(bn_gltf_text(json_object_get(gltf.root, "asset"), "generator"))
                  ->gltf_lamps_in_lumens) {
        bn_gltf_balance_emission(raw);
    }
    if (bn_gltf_count(&gltf, "animations") > 0) bn_raw_note(raw, BN_NOTE_ANIMATIONS);
    bn_name_index_destroy(gltf.meshes_read);
    json_decref(gltf.root);
    return ok;
}
