#include "services/importer/demo/shapes.h"

#include "shared/base/memory.h"

enum { AROUND = 40, CORNER_STEPS = 3, BOX_STEPS = 2 * CORNER_STEPS + 1 };

typedef struct {
    bn_vec3 position, normal;
} vertex;

/* Of a grid whose columns run to the right, and rows up, as seen from the front. */
typedef vertex grid_vertex(const void *shape, uint32_t column, uint32_t row);

bn_affine bn_pose(bn_vec3 position, float turn_deg, float lean_deg) {
    double turn = bn_radians(turn_deg) / 2, lean = -bn_radians(lean_deg) / 2;
    const double rotation[4] = {cos(turn) * sin(lean), sin(turn) * cos(lean),
                                -sin(turn) * sin(lean), cos(turn) * cos(lean)};
    return bn_affine_compose(bn_point_of(position).at, rotation, (double[]){1, 1, 1});
}

/* Cells that have shrunk to a line, as at a pole, are left out. */
static void add_triangle(bn_raw_mesh *mesh, uint32_t a, uint32_t b, uint32_t c) {
    uint32_t *corners = &mesh->indices[3 * mesh->triangle_count];
    corners[0] = a, corners[1] = b, corners[2] = c;
    bn_vec3 area = bn_point_narrow(bn_raw_mesh_area_vector(mesh, mesh->triangle_count));
    mesh->triangle_count += bn_length(area) > 1e-9f;
}

static void add_grid(bn_shape_builder *builder, uint32_t material, uint32_t columns, uint32_t rows,
                     grid_vertex *vertex_at, const void *shape) {
    uint32_t stride = columns + 1, count = stride * (rows + 1);
    bn_raw_mesh mesh = {.vertex_count = count,
                        .indices = bn_alloc(6 * columns * rows, sizeof(uint32_t)),
                        .positions = bn_alloc(count, sizeof(bn_vec3)),
                        .normals = bn_alloc(count, sizeof(bn_vec3)),
                        .uvs = {bn_alloc(count, sizeof(bn_vec2))}};
    for (uint32_t i = 0; i < count; i++) {
        uint32_t column = i % stride, row = i / stride;
        vertex v = vertex_at(shape, column, row);
        mesh.positions[i] = v.position;
        mesh.normals[i] = v.normal;
        mesh.uvs[0][i] = (bn_vec2){(float)column / (float)columns, 1 - (float)row / (float)rows};
        if (column == 0 || row == 0) continue;
        add_triangle(&mesh, i - stride - 1, i - stride, i);
        add_triangle(&mesh, i - stride - 1, i, i - 1);
    }
    bn_placement placement = {bn_raw_add_mesh(builder->raw, mesh), material, builder->frame,
                              (uint32_t)builder->raw->objects.count - 1};
    builder->ok = builder->ok && bn_raw_place(builder->raw, placement, builder->err);
}

static vertex on_sheet(const void *shape, uint32_t column, uint32_t row) {
    const bn_vec3 *v = shape;
    return (vertex){bn_add_scaled(bn_add_scaled(v[0], v[1], (float)column), v[2], (float)row),
                    bn_cross(v[1], v[2])};
}

void bn_shape_sheet(bn_shape_builder *builder, uint32_t material, bn_vec3 corner, bn_vec3 across,
                    bn_vec3 up) {
    add_grid(builder, material, 1, 1, on_sheet, (bn_vec3[]){corner, across, up});
}

typedef struct {
    bn_vec3 centre, core; /* The core is half the size of the box inside the rounding. */
    float radius;
    bn_vec3 across, up;
} box_face;

/* A face has the nearer half of each rounded edge around it. */
static vertex on_box(const void *shape, uint32_t column, uint32_t row) {
    const box_face *face = shape;
    bn_vec3 corner = bn_cross(face->across, face->up), normal = corner;
    for (int i = 0; i < 2; i++) {
        int step = (int)(i ? row : column);
        bn_vec3 axis = i ? face->up : face->across;
        bool far = step > CORNER_STEPS;
        corner = bn_add_scaled(corner, axis, far ? 1 : -1);
        normal = bn_add_scaled(normal, axis, (float)(step - CORNER_STEPS - far) / CORNER_STEPS);
    }
    normal = bn_normalize(normal);
    return (vertex){
        bn_add_scaled(bn_add(face->centre, bn_mul(corner, face->core)), normal, face->radius),
        normal};
}

void bn_shape_box(bn_shape_builder *builder, uint32_t material, bn_vec3 low, bn_vec3 high,
                  float radius) {
    const bn_vec3 axes[] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    bn_vec3 core = bn_sub(bn_scale(bn_sub(high, low), 0.5f), bn_splat(radius));
    for (int i = 0; i < 6; i++) {
        box_face face = {bn_mix(low, high, 0.5f), core, radius,
                         bn_scale(axes[i % 3], i < 3 ? 1 : -1), axes[(i + 1) % 3]};
        add_grid(builder, material, BOX_STEPS, BOX_STEPS, on_box, &face);
    }
}

typedef struct {
    bn_vec3 base;
    const bn_vec2 *outline;
    size_t count;
} turning;

static vertex on_turned(const void *shape, uint32_t column, uint32_t row) {
    const turning *t = shape;
    bn_vec2 at = t->outline[row], before = t->outline[row > 0 ? row - 1 : row];
    bn_vec2 after = t->outline[row + 1 < t->count ? row + 1 : row];
    float angle = 2 * BN_PI * (float)(column % AROUND) / AROUND;
    bn_vec3 out = bn_v3(sinf(angle), 0, cosf(angle));
    return (vertex){bn_add(bn_add_scaled(t->base, out, at.x), bn_v3(0, at.y, 0)),
                    bn_add_scaled(bn_v3(0, before.x - after.x, 0), out, after.y - before.y)};
}

void bn_shape_turned(bn_shape_builder *builder, uint32_t material, bn_vec3 base,
                     const bn_vec2 *outline, size_t count) {
    add_grid(builder, material, AROUND, (uint32_t)count - 1, on_turned,
             &(turning){base, outline, count});
}

void bn_shape_rod(bn_shape_builder *builder, uint32_t material, bn_vec3 base, float radius,
                  float height) {
    const bn_vec2 outline[] = {{0, 0},           {radius, 0},      {radius, 0},
                               {radius, height}, {radius, height}, {0, height}};
    bn_shape_turned(builder, material, base, outline, BN_COUNT(outline));
}

void bn_shape_ball(bn_shape_builder *builder, uint32_t material, bn_vec3 centre, float radius) {
    enum { STEPS = AROUND / 2 };
    bn_vec2 outline[STEPS + 1];
    for (int i = 0; i <= STEPS; i++) {
        float angle = BN_PI * (float)i / STEPS;
        outline[i] = (bn_vec2){i % STEPS ? radius * sinf(angle) : 0, -radius * cosf(angle)};
    }
    bn_shape_turned(builder, material, centre, outline, BN_COUNT(outline));
}

enum { LEAF_ROWS = 12 };

static vertex on_leaf(const void *shape, uint32_t column, uint32_t row) {
    const bn_vec2 *size = shape;
    const float arch = 1.2f, fold = 0.35f;
    float along = (float)row / LEAF_ROWS, side = (float)column - 1, angle = arch * along * along;
    float half_width =
        size->x / 2 * (0.06f + sinf(BN_PI * along * along * along)) * (1 - along * along * 0.5f);
    bn_vec3 spine = bn_scale(bn_v3(0, cosf(angle / 2), sinf(angle / 2)), size->y * along);
    bn_vec3 under = bn_v3(0, -sinf(angle), cosf(angle));
    return (vertex){bn_add_scaled(bn_add(spine, bn_v3(side * half_width, 0, 0)), under,
                                  -fold * fabsf(side) * half_width),
                    bn_add(under, bn_v3(fold * side, 0, 0))};
}

void bn_shape_leaf(bn_shape_builder *builder, uint32_t material, float length, float width) {
    add_grid(builder, material, 2, LEAF_ROWS, on_leaf, &(bn_vec2){width, length});
}

enum { FOLDS = 5, CURTAIN_COLUMNS = 12 * FOLDS };

static vertex on_curtain(const void *shape, uint32_t column, uint32_t row) {
    const bn_vec2 *size = shape;
    float along = (float)column / CURTAIN_COLUMNS, phase = 2 * BN_PI * FOLDS * along;
    float depth = row ? 0.025f : 0.045f, slope = depth * 2 * BN_PI * FOLDS / size->x * cosf(phase);
    return (vertex){bn_v3(depth * sinf(phase), size->y * (float)row, size->x * along),
                    bn_v3(-1, 0, slope)};
}

void bn_shape_curtain(bn_shape_builder *builder, uint32_t material, float width, float height) {
    add_grid(builder, material, CURTAIN_COLUMNS, 1, on_curtain, &(bn_vec2){width, height});
}
