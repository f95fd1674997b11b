#include "services/cli/edits_file.h"

#include <glib.h>
#include <stdbool.h>
#include <string.h>

json_t *bn_edits_file_read(const char *path) {
    g_autofree char *text = NULL;
    gsize size = 0;
    /* A pipe can be read only once. */
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR) ||
        !g_file_get_contents(path, &text, &size, NULL))
        return NULL;
    size_t mark = g_str_has_prefix(text, "\xEF\xBB\xBF") ? 3 : 0;
    json_auto_t *edits = json_loadb(text + mark, size - mark, 0, NULL);
    return json_is_object(edits) ? json_incref(edits) : NULL;
}

static char *folded(const char *name) {
    g_autofree char *valid = g_utf8_make_valid(name, -1), *lower = g_utf8_casefold(valid, -1);
    return g_utf8_normalize(lower, -1, G_NORMALIZE_DEFAULT);
}

/* The entry of that name, or else one that differs only in letter case. */
static char *entry_of(const char *folder, const char *name) {
    char *exact = g_build_filename(folder, name, NULL);
    if (g_file_test(exact, G_FILE_TEST_EXISTS)) return exact;
    g_free(exact);
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    g_autofree char *wanted = folded(name);
    for (const char *entry = NULL; listing && (entry = g_dir_read_name(listing));) {
        g_autofree char *candidate = folded(entry);
        if (strcmp(candidate, wanted) == 0) return g_build_filename(folder, entry, NULL);
    }
    return NULL;
}

/* Edits may come from anyone, and what is found is uploaded, so nothing else can be named. */
char *bn_edits_file_find(const char *edits_path, const char *name, const char *extensions) {
    const char *dot = strrchr(name, '.');
    g_autofree char *word = g_strdup_printf(" %s ", dot ? dot + 1 : "");
    if (!strcasestr(extensions, word)) return NULL;
    g_auto(GStrv) parts = g_strsplit_set(name, "/\\", -1);
    char *path = g_path_get_dirname(edits_path);
    for (char **part = parts; path && *part; part++) {
        g_autofree char *folder = path;
        path = strcmp(*part, "..") == 0 ? NULL : entry_of(folder, *part);
    }
    return path;
}
