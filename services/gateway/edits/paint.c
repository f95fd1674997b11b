#include "services/gateway/edits/paint.h"

#include <glib.h>

#include "services/gateway/edits/finish.h"
#include "services/gateway/edits/material.h"
#include "shared/base/memory.h"

typedef struct {
    char *object;
    const Bn__Material *material;
    json_t *edit; /* The object's, over that of the whole material. */
} painted;

static void clear_painted(void *item) { json_decref(((painted *)item)->edit); }

/* Those whose object has that material, in the scene's order. */
static GArray *find_painted(const json_t *edits, const Bn__Manifest *manifest) {
    GArray *found = g_array_new(false, false, sizeof(painted));
    g_array_set_clear_func(found, clear_painted);
    const json_t *objects = json_object_get(edits, "objects");
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; objects && i < manifest->n_instances; i++) {
        const Bn__Instance *instance = manifest->instances[i];
        painted one = {manifest->objects[instance->object],
                       manifest->materials[instance->material]};
        json_t *own = json_object_get(
            json_object_get(json_object_get(objects, one.object), "materials"), one.material->name);
        if (!own || !g_hash_table_add(seen, own)) continue;
        one.edit =
            json_copy(json_object_get(json_object_get(edits, "materials"), one.material->name))
                ?: json_object();
        bn_finish_drop_overridden(one.edit, own);
        json_object_update(one.edit, own);
        g_array_append_val(found, one);
    }
    return found;
}

void bn_paint_edit(const json_t *edits, const Bn__Manifest *manifest, bn_edits_files files,
                   Bn__Lighting *lighting) {
    g_autoptr(GArray) all = find_painted(edits, manifest);
    lighting->materials = bn_resize(lighting->materials, lighting->n_materials + all->len,
                                    sizeof(Bn__MaterialEdit *));
    for (guint i = 0; i < all->len; i++) {
        painted one = g_array_index(all, painted, i);
        Bn__MaterialEdit *message = bn_material_edited(one.material, one.edit, files);
        message->object = bn_strdup(one.object);
        g_clear_pointer(&message->emission, g_free); /* It glows as the rest do, in their group. */
        lighting->materials[lighting->n_materials++] = message;
    }
}

json_t *bn_paint_describe(const json_t *edits, const Bn__Manifest *manifest) {
    g_autoptr(GArray) all = find_painted(edits, manifest);
    json_t *list = json_array();
    for (guint i = 0; i < all->len; i++) {
        painted one = g_array_index(all, painted, i);
        json_t *description = bn_material_describe(one.material, one.edit);
        json_object_set_new(description, "object", json_string(one.object));
        json_array_append_new(list, description);
    }
    return list;
}
