#include "shared/scene/blob.h"

#include <fcntl.h>
#include <sodium.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "shared/base/memory.h"

bn_hash bn_hash_of(const void *data, size_t size) {
    if (sodium_init() < 0) abort(); /* Chooses the vectorised hash; later calls do nothing. */
    bn_hash hash;
    crypto_generichash(hash.bytes, sizeof hash.bytes, data, size, NULL, 0);
    return hash;
}

void bn_hash_to_text(const bn_hash *hash, char text[BN_HASH_TEXT]) {
    sodium_bin2hex(text, BN_HASH_TEXT, hash->bytes, sizeof hash->bytes);
}

bool bn_hash_from_text(const char *text, bn_hash *out) {
    size_t size = 0;
    int failed = sodium_hex2bin(out->bytes, BN_HASH_BYTES, text, strlen(text), NULL, &size, NULL);
    return !failed && size == BN_HASH_BYTES;
}

bool bn_hash_from_ref(const Bn__BlobRef *ref, bn_hash *out) {
    if (ref->hash.len != BN_HASH_BYTES) return false;
    memcpy(out->bytes, ref->hash.data, BN_HASH_BYTES);
    return true;
}

Bn__BlobRef bn_blob_ref(bn_hash *hash, uint64_t size) {
    Bn__BlobRef ref = BN__BLOB_REF__INIT;
    ref.hash = (ProtobufCBinaryData){.len = BN_HASH_BYTES, .data = hash->bytes};
    ref.size = size;
    return ref;
}

bn_blob *bn_blob_adopt(bn_bytes bytes) {
    bn_blob *blob = bn_alloc(1, sizeof *blob);
    *blob = (bn_blob){.data = bytes.data, .size = bytes.size, .references = 1};
    return blob;
}

bn_blob *bn_blob_map(const char *path, bn_error *err) {
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    struct stat info = {0};
    void *data = MAP_FAILED;
    if (fd >= 0 && fstat(fd, &info) == 0)
        data = mmap(NULL, (size_t)info.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
    if (data == MAP_FAILED) bn_error_set_system(err, "read %s", path);
    if (fd >= 0) close(fd);
    if (data == MAP_FAILED) return NULL;
    bn_blob *blob = bn_blob_adopt((bn_bytes){data, (size_t)info.st_size});
    blob->mapped = true;
    return blob;
}

bn_blob *bn_blob_retain(bn_blob *blob) {
    atomic_fetch_add(&blob->references, 1);
    return blob;
}

void bn_blob_release(bn_blob *blob) {
    if (!blob || atomic_fetch_sub(&blob->references, 1) > 1) return;
    if (blob->mapped)
        munmap((void *)blob->data, blob->size);
    else
        free((void *)blob->data);
    free(blob);
}
