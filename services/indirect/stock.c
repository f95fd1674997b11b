#include "services/indirect/stock.h"

#include <nng/nng.h>
#include <nng/protocol/reqrep0/req.h>
#include <search.h>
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

struct bn_stock {
    const bn_address *address;
    uint64_t max_bytes;
    void *items; /* A tsearch tree. */

    uint64_t session;
    const atomic_bool *cancel;
    nng_socket socket; /* Apart from the session's, whose one request waits for news. */
    bool dialled, cut_off;
    uint64_t fetched_bytes;
};

static int compare_hashes(const void *a, const void *b) { return memcmp(a, b, BN_HASH_BYTES); }

static void free_item(void *pointer) {
    bn_blob_release(((item *)pointer)->blob);
    free(pointer);
}

static item *find(const bn_stock *stock, const Bn__BlobRef *ref) {
    if (ref->hash.len != BN_HASH_BYTES) return NULL;
    item *const *node = tfind(ref->hash.data, &stock->items, compare_hashes);
    return node && (*node)->blob->size == ref->size ? *node : NULL;
}

bn_stock *bn_stock_create(const bn_address *address, uint64_t max_bytes) {
    bn_stock *stock = bn_alloc(1, sizeof *stock);
    *stock = (bn_stock){.address = address, .max_bytes = max_bytes};
    return stock;
}

void bn_stock_destroy(bn_stock *stock) {
    tdestroy(stock->items, free_item);
    free(stock);
}

static Bn__Reply *ask_for_chunk(bn_stock *stock, const Bn__BlobRef *ref, uint64_t offset,
                                bn_error *err) {
    bn_socket_config config = {nng_req0_open, stock->address, BN_PORT_REQUESTS, BN_MAX_REPLY_BYTES};
    stock->dialled = stock->dialled || bn_socket_dial(&config, &stock->socket, err);
    if (!stock->dialled) return NULL;
    Bn__ChunkRequest chunk = BN__CHUNK_REQUEST__INIT;
    chunk.blob = (Bn__BlobRef *)ref;
    chunk.offset = offset;
    Bn__Request request = BN__REQUEST__INIT;
    request.protocol = BN_PROTOCOL;
    BN_SET(&request, session, stock->session);
    request.ask_case = BN__REQUEST__ASK_CHUNK;
    request.chunk = &chunk;
    return bn_socket_ask(stock->socket, &request, &bn__reply__descriptor, CHUNK_TIMEOUT_S,
                         stock->cancel, err);
}

static bool fetch_chunk(bn_stock *stock, const Bn__BlobRef *ref, uint64_t offset, uint8_t *data,
                        bn_error *err) {
    Bn__Reply *reply = ask_for_chunk(stock, ref, offset, err);
    stock->cut_off |= !reply || reply->session_ended;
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

static item *fetch(bn_stock *stock, const Bn__BlobRef *ref, bn_error *err) {
    bn_hash wanted;
    if (!bn_hash_from_ref(ref, &wanted) || ref->size > stock->max_bytes) {
        bn_error_set(err, "a part of it is malformed, or larger than this worker's memory");
        return NULL;
    }
    bn_bytes bytes = {bn_resize(NULL, ref->size, 1), ref->size};
    bool ok = true;
    for (uint64_t offset = 0; ok && offset < bytes.size; offset += BN_CHUNK_BYTES)
        ok = fetch_chunk(stock, ref, offset, bytes.data, err);
    if (ok && compare_hashes(bn_hash_of(bytes.data, bytes.size).bytes, &wanted) != 0)
        ok = bn_fail(err, "a part of it does not match its hash; upload it again");
    if (!ok) {
        free(bytes.data);
        return NULL;
    }
    item *fetched = bn_alloc(1, sizeof *fetched);
    *fetched = (item){.hash = wanted, .blob = bn_blob_adopt(bytes)};
    if (!tsearch(fetched, &stock->items, compare_hashes)) abort();
    stock->fetched_bytes += bytes.size;
    return fetched;
}

static bn_blob *get(void *stock, const Bn__BlobRef *ref, bn_error *err) {
    item *found = find(stock, ref);
    if (!found) found = fetch(stock, ref, err);
    if (!found) bn_error_prefix(err, "fetch the scene");
    return found ? bn_blob_retain(found->blob) : NULL;
}

bn_blob_source bn_stock_open(bn_stock *stock, uint64_t session, const atomic_bool *cancel) {
    stock->session = session;
    stock->cancel = cancel;
    stock->cut_off = false;
    stock->fetched_bytes = 0;
    return (bn_blob_source){.get = get, .context = stock};
}

void bn_stock_close(bn_stock *stock) {
    if (stock->dialled) bn_socket_close(stock->socket);
    stock->dialled = false;
}

uint64_t bn_stock_fetched_bytes(const bn_stock *stock) { return stock->fetched_bytes; }
bool bn_stock_was_cut_off(const bn_stock *stock) { return stock->cut_off; }

void bn_stock_spare(bn_stock *stock, const Bn__BlobRef *ref) {
    item *found = find(stock, ref);
    if (found) found->spared = true;
}

static void move_if_wanted(const void *node, VISIT visit, void *survivors) {
    const item *old = *(item *const *)node;
    if (visit != leaf && visit != postorder) return;
    if (!old->spared && atomic_load(&old->blob->references) == 1) return;
    item *kept = bn_alloc(1, sizeof *kept);
    *kept = (item){.hash = old->hash, .blob = bn_blob_retain(old->blob)};
    if (!tsearch(kept, survivors, compare_hashes)) abort();
}

void bn_stock_sweep(bn_stock *stock) {
    void *survivors = NULL;
    twalk_r(stock->items, move_if_wanted, &survivors);
    tdestroy(stock->items, free_item);
    stock->items = survivors;
}
