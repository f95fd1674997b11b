#include "services/gateway/store/originals.h"

#include <fcntl.h>
#include <sodium.h>
#include <sys/stat.h>
#include <unistd.h>

#include "services/gateway/store/hashes.h"
#include "shared/base/memory.h"

enum { READ_STEP = 1 << 16 };

bn_hash_text bn_hash_text_of(const void *data, size_t size) {
    bn_hash hash = bn_hash_of(data, size);
    bn_hash_text text;
    bn_hash_to_text(&hash, text.text);
    return text;
}

bool bn_hash_text_of_file(const char *path, bn_hash_text *out, bn_error *err) {
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) return bn_fail_system(err, "read %s", path);
    crypto_generichash_state state;
    crypto_generichash_init(&state, NULL, 0, BN_HASH_BYTES);
    uint8_t block[READ_STEP];
    ssize_t got = 0;
    while ((got = TEMP_FAILURE_RETRY(read(fd, block, sizeof block))) > 0)
        crypto_generichash_update(&state, block, (size_t)got);
    bool ok = got == 0 || bn_fail_system(err, "read %s", path);
    close(fd);
    bn_hash hash;
    crypto_generichash_final(&state, hash.bytes, BN_HASH_BYTES);
    bn_hash_to_text(&hash, out->text);
    return ok;
}

char *bn_original_path(const bn_folder *folder, const char *hash) {
    return bn_format("%s/" BN_ORIGINALS "/%s", folder->path, hash);
}

/* One that is there already is replaced, which mends it if it was damaged. */
bool bn_original_add(const bn_folder *folder, bn_spool *spool, bn_hash_text *hash, bn_error *err) {
    if (!bn_spool_sync(spool, err) || !bn_hash_text_of_file(spool->path, hash, err)) return false;
    g_autofree char *name = bn_format(BN_ORIGINALS "/%s", hash->text);
    bn_holds_take(folder->holds, hash->text);
    if (bn_folder_move_in(folder, spool->path, name, err)) return true;
    bn_holds_release(folder->holds, hash->text);
    return false;
}

bool bn_original_exists(const bn_folder *folder, const char *hash, double lease_s) {
    if (!bn_is_hash(hash)) return false;
    bn_holds_lease(folder->holds, hash, lease_s);
    g_autofree char *path = bn_original_path(folder, hash);
    return access(path, F_OK) == 0;
}

uint64_t bn_original_size(const bn_folder *folder, const char *hash) {
    g_autofree char *path = hash ? bn_original_path(folder, hash) : NULL;
    struct stat found;
    return path && stat(path, &found) == 0 ? (uint64_t)found.st_size : 0;
}
