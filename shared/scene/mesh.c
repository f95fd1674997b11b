#include "shared/scene/mesh.h"

#include <string.h>

#include "shared/base/memory.h"

/* A blob is this header, then each array that is present, each followed by at least 4 zeros up to
 * a multiple of 16 bytes. */
typedef struct {
    char magic[4];
    uint32_t vertex_count, triangle_count;
    uint32_t present; /* A bit for each array. */
} header;

enum { POSITIONS, INDICES, NORMALS, TANGENTS, UVS_0, UVS_1, COLORS, ARRAY_COUNT };
enum { ALIGNMENT = 16, REQUIRED = 1 << POSITIONS | 1 << INDICES };

static const char MAGIC[4] = {'B', 'N', 'M', 'S'};

static size_t array_bytes(const header *head, int array) {
    static const size_t ITEM_BYTES[ARRAY_COUNT] = {
        sizeof(bn_vec3), 3 * sizeof(uint32_t), sizeof(bn_vec3),         sizeof(bn_tangent),
        sizeof(bn_vec2), sizeof(bn_vec2),      sizeof(bn_vertex_color),
    };
    return ITEM_BYTES[array] * (array == INDICES ? head->triangle_count : head->vertex_count);
}

/* Returns the blob's size. An absent array gets the offset 0. */
static size_t lay_out(const header *head, size_t offsets[ARRAY_COUNT]) {
    size_t size = sizeof *head;
    for (int array = 0; array < ARRAY_COUNT; array++) {
        offsets[array] = head->present >> array & 1 ? size : 0;
        if (offsets[array]) size += (array_bytes(head, array) / ALIGNMENT + 1) * ALIGNMENT;
    }
    return size;
}

bn_bytes bn_mesh_pack(const bn_mesh *mesh) {
    const void *arrays[ARRAY_COUNT] = {mesh->positions, mesh->indices, mesh->normals,
                                       mesh->tangents,  mesh->uvs[0],  mesh->uvs[1],
                                       mesh->colors};
    header head = {.vertex_count = mesh->vertex_count, .triangle_count = mesh->triangle_count};
    memcpy(head.magic, MAGIC, sizeof MAGIC);
    for (int array = 0; array < ARRAY_COUNT; array++) head.present |= !!arrays[array] << array;

    size_t offsets[ARRAY_COUNT];
    bn_bytes blob = {.size = lay_out(&head, offsets)};
    blob.data = bn_alloc(blob.size, 1);
    memcpy(blob.data, &head, sizeof head);
    for (int array = 0; array < ARRAY_COUNT; array++)
        if (arrays[array])
            memcpy(blob.data + offsets[array], arrays[array], array_bytes(&head, array));
    return blob;
}

static bool all_within(const void *floats, size_t count, float limit) {
    const float *numbers = floats;
    bool ok = true;
    for (size_t i = 0; numbers && i < count; i++) ok &= fabsf(numbers[i]) <= limit;
    return ok;
}

static bool is_unit(bn_vec3 v) { return fabsf(bn_dot(v, v) - 1) < 0.01f; }

static bool check_contents(const bn_mesh *mesh, bn_error *err) {
    size_t vertices = mesh->vertex_count;
    bool indices_ok = true, directions_ok = true;
    for (size_t i = 0; i < 3 * (size_t)mesh->triangle_count; i++)
        indices_ok &= mesh->indices[i] < vertices;
    for (size_t i = 0; mesh->normals && i < vertices; i++)
        directions_ok &= is_unit(mesh->normals[i]);
    for (size_t i = 0; mesh->tangents && i < vertices; i++)
        directions_ok &= is_unit(mesh->tangents[i].direction) && fabsf(mesh->tangents[i].sign) == 1;

    if (!indices_ok) return bn_fail(err, "a compiled mesh names a vertex that it lacks");
    if (!directions_ok) return bn_fail(err, "a compiled mesh has a direction of the wrong length");
    if (!all_within(mesh->positions, 3 * vertices, BN_MAX_COORDINATE) ||
        !all_within(mesh->uvs[0], 2 * vertices, BN_MAX_UV) ||
        !all_within(mesh->uvs[1], 2 * vertices, BN_MAX_UV))
        return bn_fail(err, "a compiled mesh has a coordinate that is out of range");
    return true;
}

bool bn_mesh_open(const uint8_t *data, size_t size, bn_mesh *out, bn_error *err) {
    header head = {0};
    if (size >= sizeof head) memcpy(&head, data, sizeof head);
    size_t offsets[ARRAY_COUNT];
    if (memcmp(head.magic, MAGIC, sizeof MAGIC) != 0 || (head.present & REQUIRED) != REQUIRED ||
        head.triangle_count == 0 || lay_out(&head, offsets) != size)
        return bn_fail(err, "a compiled mesh is damaged");

    const void *arrays[ARRAY_COUNT];
    for (int array = 0; array < ARRAY_COUNT; array++)
        arrays[array] = offsets[array] ? data + offsets[array] : NULL;
    *out = (bn_mesh){
        .vertex_count = head.vertex_count,
        .triangle_count = head.triangle_count,
        .positions = arrays[POSITIONS],
        .indices = arrays[INDICES],
        .normals = arrays[NORMALS],
        .tangents = arrays[TANGENTS],
        .uvs = {arrays[UVS_0], arrays[UVS_1]},
        .colors = arrays[COLORS],
    };
    return check_contents(out, err);
}

bn_mesh_box bn_mesh_bounds(const bn_mesh *mesh) {
    bn_mesh_box box = {bn_splat(INFINITY), bn_splat(-INFINITY)};
    for (uint32_t i = 0; i < mesh->vertex_count; i++) {
        bn_vec3 p = mesh->positions[i], low = box.low, high = box.high;
        box.low = bn_v3(bn_min(p.x, low.x), bn_min(p.y, low.y), bn_min(p.z, low.z));
        box.high = bn_v3(bn_max(p.x, high.x), bn_max(p.y, high.y), bn_max(p.z, high.z));
    }
    return box;
}
