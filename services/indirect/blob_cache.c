#include "services/indirect/blob_cache.h"

#include <glib.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "shared/base/cancel.h"
#include "shared/base/memory.h"
#include "shared/base/message.h"
#include "shared/scene/values.h"
#include "shared/wire/work.h"

/* Long, since hundreds of workers may share the link. A dead session cancels the fetch sooner. */
enum { CHUNK_TIMEOUT_S = 20 };

/* No thread holds both locks. */
struct bn_blob_cache {
    uint64_t max_bytes;
    pthread_mutex_t asking; /* The connection carries one request at a time. */
    bn_connection *connection;
    pthread_mutex_t lock;
    GHashTable *blobs; /* By their hashes, as GBytes. */
};

bn_blob_cache *bn_blob_cache_create(bn_connection *connection, uint64_t max_bytes) {
    bn_blob_cache *cache = bn_alloc(1, sizeof *cache);
    *cache = (bn_blob_cache){.max_bytes = max_bytes,
                             .asking = PTHREAD_MUTEX_INITIALIZER,
                             .connection = connection,
                             .lock = PTHREAD_MUTEX_INITIALIZER,
                             .blobs = g_hash_table_new_full(g_bytes_hash, g_bytes_equal,
                                                            (GDestroyNotify)g_bytes_unref,
                                                            (GDestroyNotify)bn_blob_release)};
    return cache;
}

void bn_blob_cache_destroy(bn_blob_cache *cache) {
    g_hash_table_destroy(cache->blobs);
    free(cache);
}

bn_blob *bn_blob_cache_find(bn_blob_cache *cache, const Bn__BlobRef *ref) {
    pthread_mutex_lock(&cache->lock);
    GBytes *hash = g_bytes_new_static(ref->hash.data, ref->hash.len);
    bn_blob *blob = g_hash_table_lookup(cache->blobs, hash);
    blob = blob && blob->size == ref->size ? bn_blob_retain(blob) : NULL;
    g_bytes_unref(hash);
    pthread_mutex_unlock(&cache->lock);
    return blob;
}

static Bn__Reply *ask_for_chunk(const bn_fetch *fetch, const Bn__BlobRef *ref, uint64_t offset,
                                bn_error *err) {
    bn_blob_cache *cache = fetch->cache;
    Bn__ChunkRequest chunk = BN__CHUNK_REQUEST__INIT;
    chunk.blob = (Bn__BlobRef *)ref;
    chunk.offset = offset;
    Bn__Request request = BN__REQUEST__INIT;
    request.protocol = BN_PROTOCOL;
    BN_SET(&request, session, fetch->session);
    request.ask_case = BN__REQUEST__ASK_CHUNK;
    request.chunk = &chunk;
    pthread_mutex_lock(&cache->asking);
    Bn__Reply *reply = bn_socket_ask(cache->connection->socket, &request, &bn__reply__descriptor,
                                     CHUNK_TIMEOUT_S, fetch->cancel, err);
    if (!reply && err->kind == BN_ERR_UNAVAILABLE && !bn_cancelled(fetch->cancel))
        bn_connection_hang_up(cache->connection);
    pthread_mutex_unlock(&cache->asking);
    return reply;
}

/* Moves *offset past it. */
static bool fetch_chunk(bn_fetch *fetch, const Bn__BlobRef *ref, uint64_t *offset, uint8_t *data,
                        bn_error *err) {
    Bn__Reply *reply = ask_for_chunk(fetch, ref, *offset, err);
    fetch->cut_off |= !reply || reply->session_ended;
    if (!reply) return false;
    size_t size = reply->chunk.len;
    bool ok = size > 0 && size <= ref->size - *offset;
    if (ok)
        memcpy(data + *offset, reply->chunk.data, size);
    else
        bn_error_set(err, "%s", reply->refusal ? reply->refusal : "a chunk has the wrong size");
    *offset += size;
    bn_message_free(reply);
    return ok;
}

static bn_blob *fetch_blob(bn_fetch *fetch, const Bn__BlobRef *ref, bn_error *err) {
    bn_blob_cache *cache = fetch->cache;
    bn_hash wanted;
    if (!bn_hash_from_ref(ref, &wanted) || ref->size > cache->max_bytes) {
        bn_error_set(err, "a part of it is malformed, or larger than this worker's memory");
        return NULL;
    }
    bn_bytes bytes = {bn_resize(NULL, ref->size, 1), ref->size};
    bool ok = true;
    for (uint64_t offset = 0; ok && offset < bytes.size;)
        ok = fetch_chunk(fetch, ref, &offset, bytes.data, err);
    if (ok && memcmp(bn_hash_of(bytes.data, bytes.size).bytes, &wanted, sizeof wanted) != 0)
        ok = bn_fail(err, "a part of it does not match its hash; upload it again");
    if (!ok) {
        free(bytes.data);
        return NULL;
    }
    bn_blob *blob = bn_blob_adopt(bytes);
    fetch->fetched_bytes += bytes.size;
    pthread_mutex_lock(&cache->lock);
    g_hash_table_insert(cache->blobs, g_bytes_new(&wanted, sizeof wanted), bn_blob_retain(blob));
    pthread_mutex_unlock(&cache->lock);
    return blob;
}

static bn_blob *get(void *context, const Bn__BlobRef *ref, bn_error *err) {
    bn_fetch *fetch = context;
    bn_blob *blob = bn_blob_cache_find(fetch->cache, ref) ?: fetch_blob(fetch, ref, err);
    if (!blob) bn_error_prefix(err, "fetch the scene");
    return blob;
}

bn_blob_source bn_fetch_source(bn_fetch *fetch) {
    return (bn_blob_source){.get = get, .context = fetch};
}

static gboolean is_unused(void *hash, void *blob, void *nothing) {
    return atomic_load(&((bn_blob *)blob)->references) == 1;
}

void bn_blob_cache_sweep(bn_blob_cache *cache) {
    pthread_mutex_lock(&cache->lock);
    g_hash_table_foreach_remove(cache->blobs, is_unused, NULL);
    pthread_mutex_unlock(&cache->lock);
}
