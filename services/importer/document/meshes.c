/* Mesh parts. They are compiled here and remembered, and the raw scene gets a box in place of each:
 * so the later steps cost the same however many triangles there are. */
#include <string.h>

#include "services/importer/compile/memo.h"
#include "services/importer/compile/steps.h"
#include "services/importer/document/sections.h"
#include "shared/base/memory.h"

typedef struct {
    char magic[4];
    uint32_t vertex_count, triangle_count, flags;
} header;

enum { NORMALS = 1, FIRST_UVS = 2, SECOND_UVS = 4, COLORS = 8, ALL_FLAGS = 15 };

/* A mesh of the raw scene that no earlier import has compiled. */
typedef struct {
    uint32_t index;
    bn_hash key;
    bn_memo memo;
} new_mesh;

typedef struct {
    bn_raw_scene *sources; /* Holds their triangles, in the same order. */
    BN_LIST(new_mesh) meshes;
} backlog;

static bool read_header(const bn_blob *part, header *head, bn_error *err) {
    if (part->size >= sizeof *head) memcpy(head, part->data, sizeof *head);
    if (part->size < sizeof *head || memcmp(head->magic, "MESH", 4) != 0 || head->flags > ALL_FLAGS)
        return bn_fail(err, "its mesh is a part of another kind");
    uint64_t floats = 3 + 3 * !!(head->flags & NORMALS) + 2 * !!(head->flags & FIRST_UVS) +
                      2 * !!(head->flags & SECOND_UVS) + 3 * !!(head->flags & COLORS);
    uint64_t size = sizeof *head + 4 * (floats * head->vertex_count + 3ull * head->triangle_count);
    return size == part->size ||
           bn_fail(err, "its mesh has %zu bytes, and by its header should have %llu", part->size,
                   (unsigned long long)size);
}

static void *take_array(const uint8_t **cursor, size_t count, size_t size) {
    void *array = memcpy(bn_alloc(count, size), *cursor, count * size);
    *cursor += count * size;
    return array;
}

static bn_raw_mesh read_arrays(const bn_blob *part, header head) {
    const uint8_t *cursor = part->data + sizeof head;
    size_t count = head.vertex_count;
    bn_raw_mesh mesh = {head.vertex_count, head.triangle_count, .needs_welding = true};
    mesh.positions = take_array(&cursor, count, sizeof(bn_vec3));
    if (head.flags & NORMALS) mesh.normals = take_array(&cursor, count, sizeof(bn_vec3));
    if (head.flags & FIRST_UVS) mesh.uvs[0] = take_array(&cursor, count, sizeof(bn_vec2));
    if (head.flags & SECOND_UVS) mesh.uvs[1] = take_array(&cursor, count, sizeof(bn_vec2));
    if (head.flags & COLORS) {
        g_autofree bn_vec3 *colors = take_array(&cursor, count, sizeof(bn_vec3));
        mesh.colors = bn_alloc(count, sizeof *mesh.colors);
        for (size_t i = 0; i < count; i++) mesh.colors[i] = bn_vertex_color_of(colors[i], 1);
    }
    mesh.indices = take_array(&cursor, head.triangle_count, 3 * sizeof(uint32_t));
    return mesh;
}

static bn_raw_mesh box_for(bn_raw_scene *raw, const bn_memo *memo) {
    static const uint32_t FACES[36] = {0, 2, 1, 1, 2, 3, 4, 5, 6, 5, 7, 6, 0, 1, 4, 1, 5, 4,
                                       2, 6, 3, 3, 6, 7, 0, 4, 2, 2, 4, 6, 1, 3, 5, 3, 7, 5};
    if (memo->triangle_count == 0) return (bn_raw_mesh){0};
    bn_compiled_mesh *compiled = bn_raw_alloc(raw, 1, sizeof *compiled);
    *compiled = (bn_compiled_mesh){memo->hash, memo->size, memo->triangle_count};
    bn_raw_mesh box = {8,
                       12,
                       memcpy(bn_alloc(1, sizeof FACES), FACES, sizeof FACES),
                       .positions = bn_alloc(8, sizeof(bn_vec3)),
                       .box = memo->box,
                       .uv_length = memo->uv_length,
                       .compiled = compiled};
    bn_vec3 low = memo->box.low, high = memo->box.high;
    for (int i = 0; i < 8; i++)
        box.positions[i] =
            bn_v3((i & 1 ? high : low).x, (i & 2 ? high : low).y, (i & 4 ? high : low).z);
    return box;
}

static bool add_mesh(bn_document *doc, const json_t *hash, backlog *todo, bn_error *err) {
    bn_raw_scene *raw = doc->raw;
    const char *name = json_string_value(hash);
    if (name && bn_name_index_find(doc->meshes, name, &(uint32_t){0})) return true;
    const bn_blob *part = bn_document_part(doc, hash, "mesh", err);
    header head = {0};
    if (!part || !read_header(part, &head, err) ||
        !bn_raw_expect_triangles(raw, head.triangle_count, err))
        return false;
    new_mesh mesh = {bn_raw_add_mesh(raw, (bn_raw_mesh){0}), bn_memo_key("mesh %s", name)};
    bn_name_index_set(doc->meshes, name, mesh.index);
    if (bn_memo_find(raw->options->store, &mesh.key, &mesh.memo)) {
        raw->meshes.items[mesh.index] = box_for(raw, &mesh.memo);
    } else {
        bn_raw_add_mesh(todo->sources, read_arrays(part, head));
        BN_LIST_APPEND(todo->meshes, mesh);
    }
    return true;
}

static bn_bytes pack_mesh(void *context, size_t index, Bn__BlobRef *stored) {
    backlog *todo = context;
    bn_raw_mesh *source = &todo->sources->meshes.items[index];
    bn_mesh mesh = bn_raw_mesh_view(source);
    todo->meshes.items[index].memo = (bn_memo){
        .box = source->box,
        .triangle_count = mesh.triangle_count,
        .uv_length = source->uv_length,
    };
    bn_bytes blob = bn_mesh_pack(&mesh);
    bn_raw_mesh_free(source);
    return blob;
}

static bool compile_backlog(bn_raw_scene *raw, backlog *todo, bn_error *err) {
    if (todo->meshes.count == 0) return true;
    bn_compiling c = {todo->sources, raw->store, bn_pool_create(raw->options->threads)};
    bn_compile_clean_meshes(&c);
    Bn__BlobRef **blobs = bn_compile_blobs(&c, todo->meshes.count, pack_mesh, todo, err);
    bn_pool_destroy(c.pool);
    for (size_t i = 0; blobs && i < todo->meshes.count; i++) {
        new_mesh *mesh = &todo->meshes.items[i];
        bn_hash_from_ref(blobs[i], &mesh->memo.hash);
        mesh->memo.size = blobs[i]->size;
        bn_memo_keep(raw->options->store, &mesh->key, &mesh->memo);
        raw->meshes.items[mesh->index] = box_for(raw, &mesh->memo);
    }
    return blobs != NULL;
}

static bool add_meshes(bn_document *doc, const json_t *objects, backlog *todo, bn_error *err) {
    const char *name = NULL;
    json_t *object = NULL, *piece = NULL;
    json_object_foreach ((json_t *)objects, name, object) {
        size_t i = 0;
        json_array_foreach (json_object_get(object, "pieces"), i, piece) {
            if (add_mesh(doc, json_object_get(piece, "mesh"), todo, err)) continue;
            bn_error_prefix(err, "objects \"%s\"", name);
            return false;
        }
    }
    return true;
}

bool bn_document_meshes(bn_document *doc, const json_t *objects, bn_error *err) {
    backlog todo = {bn_raw_scene_create(doc->raw->options, NULL)};
    bool ok = add_meshes(doc, objects, &todo, err) && compile_backlog(doc->raw, &todo, err);
    free(todo.meshes.items);
    bn_raw_scene_destroy(todo.sources);
    return ok;
}
