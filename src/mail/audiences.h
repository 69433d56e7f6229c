/* audiences.h - those whom mail goes to, and the template for each. */
#pragma once

#include "fairbill/mail/mailing.h"

typedef enum { FOR_LAB, FOR_FINANCE, FOR_ADMINS, AUDIENCE_COUNT } Audience;

typedef struct {
    const char *name;
    const char *const *fields; /* that its template may use; NULL-ended */
} AudienceKind;

extern const AudienceKind audiences[AUDIENCE_COUNT];

struct Templates {
    char *text[AUDIENCE_COUNT];
};
