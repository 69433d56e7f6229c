/* gres.h - the types that a gres.conf gives to nodes' GPUs. */
#pragma once

#include "fairbill/base/error.h"

typedef struct GresTypes GresTypes;

GresTypes *gres_types_read(const char *path, GError **error);
void gres_types_free(GresTypes *types);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GresTypes, gres_types_free)

/* In lower case; NULL where the file gives the host no type, or several. */
const char *gres_type_of(const GresTypes *types, const char *host);
