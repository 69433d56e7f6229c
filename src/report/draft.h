/* draft.h - a remark that is still being written. */
#pragma once

#include "fairbill/document/document.h"

typedef struct {
    GString *lead, *rest;
} Draft;

static inline Draft draft_new(void)
{
    return (Draft){g_string_new(NULL), g_string_new(NULL)};
}

static inline void draft_clear(Draft *draft)
{
    g_string_free(draft->lead, true);
    g_string_free(draft->rest, true);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Draft, draft_clear)

static inline Remark draft_remark(const Draft *draft)
{
    return (Remark){draft->lead->str, draft->rest->str};
}

/* A ratio or a score, as a table spells it. */
static inline NumberText hundredths_text(double figure)
{
    return figure > 0 && figure < 0.005 ? (NumberText){"<0.01"} : number_grouped(figure, 2);
}

/* Adds a sentence to `text`, after a space if it is not the first. */
#define say(text, ...)                                                                             \
    g_string_append_printf((text)->len ? g_string_append_c(text, ' ') : (text), __VA_ARGS__)
