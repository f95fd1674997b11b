/* Linked into the gateway under ThreadSanitizer, which cannot see Jansson's library count down the
 * members of a value that it deletes, and so takes the release of a shared member for a race with
 * its last reader. Here the members are counted down where it can. */
#include <glib.h>
#include <jansson.h>
#include <sanitizer/tsan_interface.h>

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names. */
void __real_json_delete(json_t *value);
void __wrap_json_delete(json_t *value);

void __wrap_json_delete(json_t *value) {
    __tsan_acquire((void *)&value->refcount); /* json_decref only releases. */
    g_autoptr(GPtrArray) members = g_ptr_array_new();
    for (size_t i = 0; i < json_array_size(value); i++)
        g_ptr_array_add(members, json_incref(json_array_get(value, i)));
    for (void *at = json_object_iter(value); at; at = json_object_iter_next(value, at))
        g_ptr_array_add(members, json_incref(json_object_iter_value(at)));
    __real_json_delete(value);
    for (guint i = 0; i < members->len; i++) json_decref(members->pdata[i]);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
