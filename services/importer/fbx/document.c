#include "services/importer/fbx/document.h"

#include <stdlib.h>
#include <string.h>

bool bn_fbx_is(const bn_fbx_object *object, const char *kind, const char *subtype) {
    return strcasecmp(object->record->name, kind) == 0 &&
           (!subtype || strcasecmp(object->subtype, subtype) == 0);
}

bn_fbx_object *bn_fbx_first_input(const bn_fbx_object *object, const char *kind,
                                  const char *subtype) {
    for (size_t i = 0; i < object->inputs.count; i++)
        if (bn_fbx_is(object->inputs.items[i].object, kind, subtype))
            return object->inputs.items[i].object;
    return NULL;
}

const bn_fbx_record *bn_fbx_own_property(const bn_fbx_record *owner, const char *name) {
    BN_FBX_EACH (property, bn_fbx_child(owner, "Properties70"), "P")
        if (strcasecmp(bn_fbx_text(property, 0), name) == 0) return property;
    return NULL;
}

const bn_fbx_record *bn_fbx_property(const bn_fbx_object *object, const char *name) {
    return bn_fbx_own_property(object->record, name)
               ?: object->defaults ? g_hash_table_lookup(object->defaults, name)
                                   : NULL;
}

double bn_fbx_scalar(const bn_fbx_object *object, const char *name, double absent) {
    return bn_fbx_number(bn_fbx_property(object, name), BN_FBX_FIRST_VALUE, absent);
}

bn_point bn_fbx_vector_of(const bn_fbx_record *property, double absent) {
    double first = bn_fbx_number(property, BN_FBX_FIRST_VALUE, absent);
    return (bn_point){{first, bn_fbx_number(property, BN_FBX_FIRST_VALUE + 1, first),
                       bn_fbx_number(property, BN_FBX_FIRST_VALUE + 2, first)}};
}

bn_point bn_fbx_vector(const bn_fbx_object *object, const char *name, double absent) {
    return bn_fbx_vector_of(bn_fbx_property(object, name), absent);
}

static void read_templates(bn_fbx *fbx) {
    fbx->templates =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_hash_table_destroy);
    BN_FBX_EACH (type, bn_fbx_child(fbx->tree.root, "Definitions"), "ObjectType") {
        GHashTable *defaults = g_hash_table_new(g_str_hash, g_str_equal);
        BN_FBX_EACH (property, bn_fbx_child(bn_fbx_child(type, "PropertyTemplate"), "Properties70"),
                     "P")
            g_hash_table_insert(defaults, (char *)bn_fbx_text(property, 0), (void *)property);
        g_hash_table_insert(fbx->templates, (char *)bn_fbx_text(type, 0), defaults);
    }
}

/* Text has "Model::Chair"; a binary file has "Chair", a NUL, and then the kind. */
static const char *name_of(const bn_fbx *fbx, const bn_fbx_record *record) {
    const char *name = bn_fbx_text(record, 1),
               *colons = fbx->tree.is_text ? strstr(name, "::") : NULL;
    return colons ? colons + 2 : name;
}

static void link_object(bn_fbx *fbx, bn_fbx_object *from, bn_fbx_object *to, const char *property) {
    BN_LIST_APPEND(to->inputs, ((bn_fbx_input){from, property}));
    if (*property || !bn_fbx_is(from, "Model", NULL)) return;
    if (!from->parent && (to == fbx->objects.items || bn_fbx_is(to, "Model", NULL)))
        from->parent = to;
    if (bn_fbx_is(to, "CollectionExclusive", "DisplayLayer"))
        from->on_hidden_layer |= bn_fbx_scalar(to, "Show", 1) == 0;
}

void bn_fbx_link_objects(bn_fbx *fbx) {
    read_templates(fbx);
    BN_LIST_APPEND(fbx->objects, ((bn_fbx_object){fbx->tree.root, "", ""}));
    const bn_fbx_record *all = bn_fbx_child(fbx->tree.root, "Objects");
    for (const bn_fbx_record *r = all ? all->child : NULL; r; r = r->next)
        if (r->count > 0)
            BN_LIST_APPEND(fbx->objects,
                           ((bn_fbx_object){r, name_of(fbx, r), bn_fbx_text(r, 2),
                                            g_hash_table_lookup(fbx->templates, r->name)}));

    static const int64_t ROOT_ID = 0;
    g_autoptr(GHashTable) by_id = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (size_t i = fbx->objects.count; i-- > 0;) {
        bn_fbx_object *object = &fbx->objects.items[i];
        g_hash_table_insert(by_id, (void *)(i > 0 ? &object->record->values[0].id : &ROOT_ID),
                            object);
    }
    BN_FBX_EACH (link, bn_fbx_child(fbx->tree.root, "Connections"), "C") {
        if (link->count < 3 || link->values[2].type != 'N') continue;
        bn_fbx_object *from = g_hash_table_lookup(by_id, &link->values[1].id),
                      *to = g_hash_table_lookup(by_id, &link->values[2].id);
        if (from && to) link_object(fbx, from, to, bn_fbx_text(link, 3));
    }
}

void bn_fbx_free_objects(bn_fbx *fbx) {
    for (size_t i = 0; i < fbx->objects.count; i++) {
        free(fbx->objects.items[i].inputs.items);
        free(fbx->objects.items[i].place);
    }
    free(fbx->objects.items);
    g_hash_table_destroy(fbx->templates);
}
