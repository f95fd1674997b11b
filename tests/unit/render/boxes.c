#include "tests/unit/render/boxes.h"

#include <stdlib.h>

#include "services/importer/import.h"
#include "shared/base/memory.h"
#include "shared/scene/store.h"
#include "tests/unit/check.h"

static char folder[] = "/tmp/bounce-boxes-XXXXXX";

int bn_boxes_begin(void **state) { return mkdtemp(folder) ? 0 : -1; }

int bn_boxes_end(void **state) {
    bn_path_remove(folder);
    return 0;
}

const char *bn_boxes_store(void) { return folder; }

bn_boxes bn_boxes_start(float turn) { return (bn_boxes){g_string_new(""), 0, turn}; }

bn_vec3 bn_boxes_turned(const bn_boxes *boxes, bn_vec3 point) {
    float cosine = cosf(boxes->turn), sine = sinf(boxes->turn);
    return bn_v3(cosine * point.x + sine * point.z, point.y, cosine * point.z - sine * point.x);
}

void bn_boxes_add(bn_boxes *boxes, const char *object, bn_vec3 low, bn_vec3 high) {
    static const uint32_t FACES[6][4] = {{0, 4, 6, 2}, {1, 3, 7, 5}, {0, 1, 5, 4},
                                         {2, 6, 7, 3}, {0, 2, 3, 1}, {4, 5, 7, 6}};
    if (object) g_string_append_printf(boxes->text, "o %s\n", object);
    for (int i = 0; i < 8; i++) {
        bn_vec3 p = bn_boxes_turned(
            boxes, bn_v3(i & 1 ? high.x : low.x, i & 2 ? high.y : low.y, i & 4 ? high.z : low.z));
        g_string_append_printf(boxes->text, "v %.9g %.9g %.9g\n", p.x, p.y, p.z);
    }
    for (uint32_t i = 0, first = boxes->vertices + 1; i < 6; i++)
        g_string_append_printf(boxes->text, "f %u %u %u %u\n", first + FACES[i][0],
                               first + FACES[i][1], first + FACES[i][2], first + FACES[i][3]);
    boxes->vertices += 8;
}

void bn_boxes_add_with_hole(bn_boxes *boxes, const char *object, bn_vec3 low, bn_vec3 high,
                            bn_vec3 hole_low, bn_vec3 hole_high) {
    bn_boxes_add(boxes, object, low, bn_v3(hole_low.x, high.y, high.z));
    bn_boxes_add(boxes, NULL, bn_v3(hole_high.x, low.y, low.z), high);
    bool level = high.y - low.y < high.z - low.z;
    bn_boxes_add(boxes, NULL, bn_v3(hole_low.x, low.y, low.z),
                 bn_v3(hole_high.x, level ? high.y : hole_low.y, level ? hole_low.z : high.z));
    bn_boxes_add(boxes, NULL,
                 bn_v3(hole_low.x, level ? low.y : hole_high.y, level ? hole_high.z : low.z),
                 bn_v3(hole_high.x, high.y, high.z));
}

static Bn__BlobRef import(const char *text, bn_hash *hash) {
    g_autofree char *path = bn_format("%s/boxes.obj", folder);
    assert_true(g_file_set_contents(path, text, -1, NULL));
    bn_import_options options = bn_import_defaults();
    options.path = options.name = path;
    options.store = folder;
    options.temporary = true;
    options.unit = BN_UNIT_M;
    options.up = BN_UP_Y;
    bn_error err;
    json_auto_t *report = bn_import(&options, &err);
    if (!report) fail_msg("%s", err.text);
    assert_true(bn_hash_from_text(json_string_value(json_object_get(report, "hash")), hash));
    return bn_blob_ref(hash, (uint64_t)json_integer_value(json_object_get(report, "size")));
}

void bn_boxes_finish(bn_boxes *boxes, bn_vec3 position, bn_vec3 target, bn_test_view *view) {
    position = bn_boxes_turned(boxes, position);
    target = bn_boxes_turned(boxes, target);
    *view = (bn_test_view){
        .spec = BN__RENDER_SPEC__INIT,
        .lighting = BN__LIGHTING__INIT,
        .environment = BN__ENVIRONMENT__INIT,
        .sampling = BN__SAMPLING__INIT,
        .camera = BN__CAMERA__INIT,
        .position = bn_vec3_message(position.x, position.y, position.z),
        .target = bn_vec3_message(target.x, target.y, target.z),
        .up = bn_vec3_message(0, 1, 0),
    };
    view->scene = import(boxes->text->str, &view->hash);
    g_string_free(boxes->text, true);
    view->environment.kind = BN__ENVIRONMENT__KIND__OVERCAST;
    view->lighting.environment = &view->environment;
    view->sampling.width = 640;
    view->sampling.height = 360;
    view->camera.position = &view->position;
    view->camera.target = &view->target;
    view->camera.up = &view->up;
    view->spec.scene = &view->scene;
    view->spec.lighting = &view->lighting;
    view->spec.sampling = &view->sampling;
    view->spec.camera = &view->camera;
}

bn_prepared_scene *bn_test_prepare(const bn_test_view *view, bn_prepared_scene *previous) {
    bn_error err;
    bn_prepared_scene *prepared =
        bn_prepared_scene_create(&view->spec, previous, bn_store_source(folder), 1, &err);
    if (!prepared) fail_msg("%s", err.text);
    return prepared;
}

float *bn_test_trace(bn_prepared_scene *prepared, const bn_test_view *view, const bn_job *job,
                     uint32_t threads) {
    float *sums = bn_alloc(bn_job_floats(job), sizeof *sums);
    bn_pool *pool = bn_pool_create(threads);
    assert_true(bn_trace_job(prepared, pool, &view->spec, job, NULL, sums));
    bn_pool_destroy(pool);
    return sums;
}
