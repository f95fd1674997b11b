#include "services/gateway/edits/objects.h"

#include "services/gateway/edits/values.h"
#include "shared/base/memory.h"
#include "shared/base/message.h"
#include "shared/scene/check.h"

/* A matrix is sixteen numbers, column by column. */
static double element(const json_t *matrix, size_t row, size_t column) {
    return json_number_value(json_array_get(matrix, 4 * column + row));
}

static bool check_matrix(const char *name, const json_t *matrix, bn_error *err) {
    for (size_t column = 0; column < 4; column++)
        if (fabs(element(matrix, 3, column) - (column == 3)) > 1e-6)
            return bn_fail(err,
                           "the matrix of object \"%.200s\" must run column by column, as in glTF: "
                           "its 13th to 15th numbers are the move, its 4th, 8th and 12th are 0, "
                           "and its last is 1",
                           name);
    double rows[12];
    for (size_t i = 0; i < 12; i++) rows[i] = element(matrix, i / 4, i % 4);
    return bn_transform_is_usable(rows) ||
           bn_fail(err, "the matrix of object \"%.200s\" flattens it: hide the object instead",
                   name);
}

bool bn_objects_check(const json_t *edits, bn_error *err) {
    const char *name = NULL;
    json_t *edit = NULL;
    json_object_foreach (json_object_get(edits, "objects"), name, edit) {
        const json_t *matrix = json_object_get(edit, "matrix");
        if (matrix && !check_matrix(name, matrix, err)) return false;
    }
    return true;
}

/* NULL if the edit neither hides nor moves it. */
static Bn__ObjectEdit *object_edited(char *name, const json_t *edit) {
    const json_t *matrix = json_object_get(edit, "matrix");
    bool hidden = json_is_true(json_object_get(edit, "hidden"));
    if (!hidden && !matrix) return NULL;
    Bn__ObjectEdit message = BN__OBJECT_EDIT__INIT;
    Bn__Vec3 columns[4], *pointers[4];
    for (size_t i = 0; i < 4; i++) {
        columns[i] =
            bn_vec3_message(element(matrix, 0, i), element(matrix, 1, i), element(matrix, 2, i));
        pointers[i] = &columns[i];
    }
    message.name = name;
    BN_SET(&message, hidden, hidden);
    message.columns = pointers;
    message.n_columns = hidden ? 0 : 4;
    return bn_message_clone(&message);
}

void bn_objects_edit(const json_t *edits, const Bn__Manifest *manifest, Bn__Lighting *lighting) {
    const json_t *objects = json_object_get(edits, "objects");
    lighting->objects = bn_alloc(json_object_size(objects), sizeof(Bn__ObjectEdit *));
    for (size_t i = 0; objects && i < manifest->n_objects; i++) {
        char *name = manifest->objects[i];
        Bn__ObjectEdit *edit = object_edited(name, json_object_get(objects, name));
        if (edit) lighting->objects[lighting->n_objects++] = edit;
    }
}

json_t *bn_objects_describe(const json_t *edits, const Bn__Manifest *manifest, json_t **unmatched) {
    json_t *described = json_array(), *edit = NULL;
    json_auto_t *pending = json_copy(json_object_get(edits, "objects"));
    for (size_t i = 0; json_object_size(pending) > 0 && i < manifest->n_objects; i++) {
        if (!(edit = json_object_get(pending, manifest->objects[i]))) continue;
        json_array_append_new(described,
                              json_pack("{ss sb sO?}", "name", manifest->objects[i], "hidden",
                                        json_is_true(json_object_get(edit, "hidden")), "matrix",
                                        json_object_get(edit, "matrix")));
        json_object_del(pending, manifest->objects[i]);
    }
    const char *name = NULL;
    if (json_object_size(pending) > 0) *unmatched = json_array();
    json_object_foreach (pending, name, edit) json_array_append_new(*unmatched, json_string(name));
    return described;
}
