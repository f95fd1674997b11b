/* loss.h: gathers one film of an example with given networks, and says how to improve them.
 * The loss is the logarithm of the squared error on a screen, so that a decibel counts the same at
 * any number of samples. The error of blocks of pixels is counted again: it is what shows as
 * clouds. */
#pragma once

#include "shared/gather/smooth/network.h"
#include "tests/training/example.h"

typedef struct bn_learner bn_learner;

typedef struct {
    double pixels, blocks; /* Mean squared errors. */

    double brightness; /* Of the picture, over the target's. */
} bn_errors;

bn_learner *bn_learner_create(void);
/* Adds to the networks' gradients. The example must fit one tile. Given a `strip` of its rows, it
 * goes back through only those, and only at level 0: that takes a fraction of the time. */
bn_errors bn_learn(bn_learner *learner, const bn_example *example, const bn_film *film,
                   float exposure, const bn_rows *strip, const bn_network *networks,
                   bn_network *gradients);
/* Of any picture of the example. */
bn_errors bn_errors_of(bn_learner *learner, const bn_example *example, const bn_picture *picture,
                       float exposure);
