/* text.h - slices of text, and help with people's words. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* Borrowed bytes with no terminator. */
typedef struct {
    const char *data;
    size_t length;
} Text;

static inline Text text_of(const char *string)
{
    return (Text){string, strlen(string)};
}

static inline Text text_of_bytes(GBytes *bytes)
{
    return (Text){g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes)};
}

static inline bool texts_equal(Text a, Text b)
{
    return a.length == b.length && (a.length == 0 || memcmp(a.data, b.data, a.length) == 0);
}

static inline bool text_equals(Text text, const char *string)
{
    return texts_equal(text, text_of(string));
}

/* Sorts a GPtrArray of strings by their bytes, whatever the locale. */
void strings_sort(GPtrArray *strings);

/* Valid UTF-8 on one line, with no control characters: safe for a terminal, page or header. */
char *text_printable(const char *text);

/* What output for people is laid out for, whatever the window: a log then reads the same. */
enum { TERMINAL_WIDTH = 100 };

/* In a terminal's columns. */
size_t text_width(const char *text);
/* Broken at spaces into lines of `width`. Each line after the first is indented, on top of that. */
char *text_wrap(const char *text, size_t width, int indent);

/* A name as one safe file name. Different names stay different. */
char *text_file_name(const char *name);

/* Letters added, dropped, changed or swapped, whatever their case. */
size_t text_slips(const char *one, const char *other);
/* "; did you mean 'usage'?" for a near miss among NULL-ended `choices`, else "". */
char *text_suggestion(const char *word, const char *const *choices);

/* The first match of a regular expression, followed by its groups; NULL where there is none. */
GStrv text_match(const char *text, const char *pattern, GRegexCompileFlags flags);
