/* farm.h: the direct process's end of work.proto.
 * Threads: the poll loop's. No call blocks. */
#pragma once

#include "services/direct/farm/roster.h"
#include "services/direct/workspace/workspaces.h"

typedef struct {
    bn_roster roster;
    bn_rpc_server *requests;
    nng_socket deliveries, recalls;
    uint64_t generation;
    uint64_t bytes_in;
    double complained_s;
} bn_farm;

/* Whether it fails or not, *farm is then for bn_farm_close. */
bool bn_farm_open(bn_farm *farm, bn_rig *rig, bn_error *err);
void bn_farm_close(bn_farm *farm);

/* Answers requests, pools results, and notices who has gone (intake.c). */
void bn_farm_receive(bn_farm *farm, double now_s);
void bn_farm_take_delivery(bn_farm *farm, const Bn__Delivery *delivery, double now_s);

/* Makes workers abandon every job that they hold. */
void bn_farm_recall(bn_farm *farm);
/* Sends waiting workers jobs from the takes, most urgent first, and the views that they need. */
void bn_farm_deal(bn_farm *farm, const bn_workspaces *workspaces, bn_take *const *takes,
                  size_t count, double now_s);
