#include "services/importer/input/folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "services/importer/input/path.h"
#include "shared/base/memory.h"

enum { MAX_LISTED = 100000, MAX_DEPTH = 3 };

typedef struct {
    char **paths;
    size_t count, capacity;
} path_list;

bn_blob *bn_folder_map(const char *path, const bn_import_options *options, bn_error *err) {
    struct stat info;
    if (stat(path, &info) != 0 || access(path, R_OK) != 0)
        bn_error_set(err, "%s", strerror(errno));
    else if (!S_ISREG(info.st_mode))
        bn_error_set(err, "this is %s",
                     S_ISDIR(info.st_mode) ? "a folder, not a file" : "not a regular file");
    else if (info.st_size == 0)
        return bn_blob_adopt((bn_bytes){bn_alloc(1, 1), 0});
    else if (bn_limit_check(options, BN_LIMIT_FILE_MB, (double)info.st_size / BN_MEGABYTE, err))
        return bn_blob_map(path, err);
    return NULL;
}

char *bn_folder_confine(const char *top, const char *path) {
    char *joined = bn_format("%s/%s", top, path);
    char *real = realpath(joined, NULL);
    free(joined);
    size_t length = strcmp(top, "/") == 0 ? 0 : strlen(top);
    struct stat info;
    if (real && strncmp(real, top, length) == 0 && real[length] == '/' && stat(real, &info) == 0 &&
        S_ISREG(info.st_mode))
        return real;
    free(real);
    return NULL;
}

static void append(path_list *list, char *path) {
    list->paths = bn_reserve(list->paths, &list->capacity, list->count + 1, sizeof path);
    list->paths[list->count++] = path;
}

/* `prefix` is empty, or ends in a slash. Links to folders are not followed. */
static void list_one(const char *top, const char *prefix, path_list *files, path_list *folders) {
    char *path = bn_format("%s/%s", top, prefix);
    DIR *listing = opendir(path);
    free(path);
    if (!listing) return;
    for (const struct dirent *entry;
         files->count + folders->count < MAX_LISTED && (entry = readdir(listing));) {
        if (entry->d_name[0] == '.') continue;
        struct stat info;
        if (fstatat(dirfd(listing), entry->d_name, &info, AT_SYMLINK_NOFOLLOW) != 0) continue;
        if (!S_ISDIR(info.st_mode))
            append(files, bn_format("%s%s", prefix, entry->d_name));
        else if (bn_path_depth(prefix) < MAX_DEPTH)
            append(folders, bn_format("%s%s/", prefix, entry->d_name));
    }
    closedir(listing);
}

char **bn_folder_files(const char *top, size_t *count) {
    path_list files = {0}, folders = {0};
    append(&folders, bn_strdup(""));
    for (size_t i = 0; i < folders.count; i++) {
        list_one(top, folders.paths[i], &files, &folders);
        free(folders.paths[i]);
    }
    free(folders.paths);
    *count = files.count;
    return files.paths;
}
