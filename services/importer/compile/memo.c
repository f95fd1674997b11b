#include "services/importer/compile/memo.h"

#include <fcntl.h>
#include <glib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "shared/base/version.h"
#include "shared/scene/scene.h"

#define FOLDER ".memo"
#define STAMP ".pruned"

enum { PRUNING_PAUSE_S = 60 };

bn_hash bn_memo_key(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *input = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *text = g_strdup_printf("%s %d %s", BN_VERSION, BN_SCENE_FORMAT, input);
    return bn_hash_of(text, strlen(text));
}

static char *path_of(const char *store, const char *folder, const bn_hash *hash) {
    char name[BN_HASH_TEXT];
    bn_hash_to_text(hash, name);
    return g_build_filename(store, folder, name, NULL);
}

static bool read_memo(const char *store, const char *path, bn_memo *out) {
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) return false;
    bool whole = read(fd, out, sizeof *out) == sizeof *out;
    close(fd);
    if (!whole) return false;
    g_autofree char *blob = path_of(store, "", &out->hash);
    struct stat found;
    return stat(blob, &found) == 0 && (uint64_t)found.st_size == out->size;
}

bool bn_memo_find(const char *store, const bn_hash *key, bn_memo *out) {
    if (!store) return false;
    g_autofree char *path = path_of(store, FOLDER, key);
    return read_memo(store, path, out);
}

void bn_memo_keep(const char *store, const bn_hash *key, const bn_memo *memo) {
    if (!store) return;
    g_autofree char *folder = g_build_filename(store, FOLDER, NULL);
    g_autofree char *path = path_of(store, FOLDER, key);
    mkdir(folder, 0777);
    /* One that is cut short is a miss, so it needs no rename and no flush. */
    g_file_set_contents_full(path, (const char *)memo, sizeof *memo, G_FILE_SET_CONTENTS_NONE, 0666,
                             NULL);
}

void bn_memo_prune(const char *store) {
    if (!store) return;
    g_autofree char *folder = g_build_filename(store, FOLDER, NULL);
    g_autofree char *stamp = g_build_filename(folder, STAMP, NULL);
    struct stat last;
    if (stat(stamp, &last) == 0 && time(NULL) < last.st_mtime + PRUNING_PAUSE_S) return;
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (!read_memo(store, path, &(bn_memo){0})) unlink(path);
    }
    g_file_set_contents_full(stamp, "", 0, G_FILE_SET_CONTENTS_NONE, 0666, NULL);
}
