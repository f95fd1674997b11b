/* stock.h: the blobs that a worker holds in memory, and the fetching of those that it lacks.
 * Threads: one at a time. Fetching blocks. */
#pragma once

#include "shared/scene/blob.h"
#include "shared/wire/address.h"

typedef struct bn_stock bn_stock;

/* Borrows `address`. No blob above `max_bytes` is fetched. */
bn_stock *bn_stock_create(const bn_address *address, uint64_t max_bytes);
void bn_stock_destroy(bn_stock *stock);

/* Until bn_stock_close, the source gives what is in stock and fetches the rest, under the session
 * and for as long as `cancel` is false. */
bn_blob_source bn_stock_open(bn_stock *stock, uint64_t session, const atomic_bool *cancel);
void bn_stock_close(bn_stock *stock);
/* Since it was opened: whether anything was fetched, and whether a fetch was cut off, by silence
 * or by the end of its session. */
uint64_t bn_stock_fetched_bytes(const bn_stock *stock);
bool bn_stock_was_cut_off(const bn_stock *stock);

/* A sweep frees the blobs that nobody else holds, but for those spared since the last one. */
void bn_stock_spare(bn_stock *stock, const Bn__BlobRef *ref);
void bn_stock_sweep(bn_stock *stock);
