#include "services/cli/stored_scene.h"

#include <glib.h>
#include <string.h>
#include <sys/stat.h>

static bool is_same_file(const char *path, const struct stat *other) {
    struct stat file;
    return stat(path, &file) == 0 && file.st_dev == other->st_dev && file.st_ino == other->st_ino;
}

const char *bn_stored_scene_name(bn_client *client, const char *path, json_t *keeper,
                                 bn_error *err) {
    const char *wanted = basename(path);
    struct stat file;
    if (stat(path, &file) != 0) return wanted;
    json_auto_t *library = bn_client_call(client, "GET", "scenes", NULL, err);
    if (!library) return NULL;
    g_autofree char *namesake = NULL;
    size_t i = 0;
    json_t *scene = NULL;
    json_array_foreach (json_object_get(library, "scenes"), i, scene) {
        json_t *name = json_object_get(scene, "name");
        g_autofree char *source =
            g_uri_unescape_string(json_string_value(json_object_get(scene, "served_from")), NULL);
        if (!source) continue;
        if (is_same_file(source, &file)) {
            json_array_append(keeper, name);
            return json_string_value(name);
        }
        if (!namesake && g_strcmp0(json_string_value(name), wanted) == 0 &&
            g_file_test(source, G_FILE_TEST_EXISTS))
            namesake = g_steal_pointer(&source);
    }
    if (!namesake) return wanted;
    bn_error_set(err, "the library's %s is %s, not %s: open that with `bounce serve` first", wanted,
                 namesake, path);
    return NULL;
}
