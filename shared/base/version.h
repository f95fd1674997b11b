/* version.h: the release, as every program reports it. */
#pragma once

#define BN_VERSION "0.2.0"
