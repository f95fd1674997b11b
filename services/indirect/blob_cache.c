#include "services/indirect/blob_cache.h"

#include <glib.h>
#include <nng/nng.h>
#include <nng/protocol/reqrep0/req.h>
#include <stdlib.h>
#include <string.h>

#include "shared/base/memory.h"
#include "shared/base/message.h"
#include "shared/scene/values.h"
#include "shared/wire/socket.h"
#include "shared/wire/work.h"

/* Long, since hundreds of workers may share the link. A dead session cancels the fetch sooner. */
enum { CHUNK_TIMEOUT_S = 20 };

typedef struct {
    bn_hash hash; /* First, as the key. */
    bn_blob *blob;
    bool spared;
} item;

struct bn_blob_cache {
    const bn_address *address;
    uint64_t max_bytes;
    GTree *items; /* By hash. */

    uint64_t session;
    const atomic_bool *cancel;
    nng_socket socket; /* Apart from the session's, whose one request waits for news. */
    bool dialled, cut_off;
    uint64_t fetched_bytes;
};

static int compare_hashes(const void *a, const void *b, void *unused) {
    return memcmp(a, b, BN_HASH_BYTES);
}

static void free_item(void *pointer) {
    bn_blob_release(((item *)pointer)->blob);
    free(pointer);
}

static item *find(const bn_blob_cache *blobs, const Bn__BlobRef *ref) {
    if (ref->hash.len != BN_HASH_BYTES) return NULL;
    item *found = g_tree_lookup(blobs->items, ref->hash.data);
    return found && found->blob->size == ref->size ? found : NULL;
}

bn_blob_cache *bn_blob_cache_create(const bn_address *address, uint64_t max_bytes) {
    bn_blob_cache *blobs = bn_alloc(1, sizeof *blobs);
    *blobs = (bn_blob_cache){.address = address,
                             .max_bytes = max_bytes,
                             .items = g_tree_new_full(compare_hashes, NULL, NULL, free_item)};
    return blobs;
}

void bn_blob_cache_destroy(bn_blob_cache *blobs) {
    g_tree_destroy(blobs->items);
    free(blobs);
}

static Bn__Reply *ask_for_chunk(bn_blob_cache *blobs, const Bn__BlobRef *ref, uint64_t offset,
                                bn_error *err) {
    bn_socket_config config = {nng_req0_open, blobs->address, BN_PORT_REQUESTS, BN_MAX_REPLY_BYTES};
    blobs->dialled = blobs->dialled || bn_socket_dial(&config, &blobs->socket, err);
    if (!blobs->dialled) return NULL;
    Bn__ChunkRequest chunk = BN__CHUNK_REQUEST__INIT;
    chunk.blob = (Bn__BlobRef *)ref;
    chunk.offset = offset;
    Bn__Request request = BN__REQUEST__INIT;
    request.protocol = BN_PROTOCOL;
    BN_SET(&request, session, blobs->session);
    request.ask_case = BN__REQUEST__ASK_CHUNK;
    request.chunk = &chunk;
    return bn_socket_ask(blobs->socket, &request, &bn__reply__descriptor, CHUNK_TIMEOUT_S,
                         blobs->cancel, err);
}

static bool fetch_chunk(bn_blob_cache *blobs, const Bn__BlobRef *ref, uint64_t offset,
                        uint8_t *data, bn_error *err) {
    Bn__Reply *reply = ask_for_chunk(blobs, ref, offset, err);
    blobs->cut_off |= !reply || reply->session_ended;
    if (!reply) return false;
    size_t size = ref->size - offset < BN_CHUNK_BYTES ? ref->size - offset : BN_CHUNK_BYTES;
    bool ok = reply->chunk.len == size;
    if (ok)
        memcpy(data + offset, reply->chunk.data, size);
    else
        bn_error_set(err, "%s", reply->refusal ? reply->refusal : "a chunk has the wrong size");
    bn_message_free(reply);
    return ok;
}

static item *fetch(bn_blob_cache *blobs, const Bn__BlobRef *ref, bn_error *err) {
    bn_hash wanted;
    if (!bn_hash_from_ref(ref, &wanted) || ref->size > blobs->max_bytes) {
        bn_error_set(err, "a part of it is malformed, or larger than this worker's memory");
        return NULL;
    }
    bn_bytes bytes = {bn_resize(NULL, ref->size, 1), ref->size};
    bool ok = true;
    for (uint64_t offset = 0; ok && offset < bytes.size; offset += BN_CHUNK_BYTES)
        ok = fetch_chunk(blobs, ref, offset, bytes.data, err);
    if (ok && compare_hashes(bn_hash_of(bytes.data, bytes.size).bytes, &wanted, NULL) != 0)
        ok = bn_fail(err, "a part of it does not match its hash; upload it again");
    if (!ok) {
        free(bytes.data);
        return NULL;
    }
    item *fetched = bn_alloc(1, sizeof *fetched);
    *fetched = (item){.hash = wanted, .blob = bn_blob_adopt(bytes)};
    g_tree_replace(blobs->items, &fetched->hash, fetched);
    blobs->fetched_bytes += bytes.size;
    return fetched;
}

static bn_blob *get(void *blobs, const Bn__BlobRef *ref, bn_error *err) {
    item *found = find(blobs, ref);
    if (!found) found = fetch(blobs, ref, err);
    if (!found) bn_error_prefix(err, "fetch the scene");
    return found ? bn_blob_retain(found->blob) : NULL;
}

bn_blob_source bn_blob_cache_open(bn_blob_cache *blobs, uint64_t session,
                                  const atomic_bool *cancel) {
    blobs->session = session;
    blobs->cancel = cancel;
    blobs->cut_off = false;
    blobs->fetched_bytes = 0;
    return (bn_blob_source){.get = get, .context = blobs};
}

void bn_blob_cache_close(bn_blob_cache *blobs) {
    if (blobs->dialled) bn_socket_close(blobs->socket);
    blobs->dialled = false;
}

uint64_t bn_blob_cache_fetched_bytes(const bn_blob_cache *blobs) { return blobs->fetched_bytes; }
bool bn_blob_cache_was_cut_off(const bn_blob_cache *blobs) { return blobs->cut_off; }

void bn_blob_cache_spare(bn_blob_cache *blobs, const Bn__BlobRef *ref) {
    item *found = find(blobs, ref);
    if (found) found->spared = true;
}

static gboolean list_if_unused(void *hash, void *value, void *unused_hashes) {
    item *each = value;
    if (!each->spared && atomic_load(&each->blob->references) == 1)
        g_ptr_array_add(unused_hashes, hash);
    each->spared = false;
    return false;
}

void bn_blob_cache_sweep(bn_blob_cache *blobs) {
    g_autoptr(GPtrArray) unused = g_ptr_array_new();
    g_tree_foreach(blobs->items, list_if_unused, unused);
    for (guint i = 0; i < unused->len; i++) g_tree_remove(blobs->items, unused->pdata[i]);
}
