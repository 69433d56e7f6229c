/* input.h - a dump's bytes through a sliding window, unpacked and digested on the way. */
#pragma once

#include "fairbill/slurm/dump.h"

/* This many bytes past the window may be read, though they mean nothing. */
enum { INPUT_SLACK = 64 };

typedef struct DumpInput DumpInput;

DumpInput *input_new(int descriptor, const DumpOptions *options);
void input_free(DumpInput *input);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DumpInput, input_free)

/* What has been read and not yet skipped. Reading more may move it. */
Text input_window(const DumpInput *input);
void input_skip(DumpInput *input, size_t count);
/* Reads until the window holds `count` bytes or the input ends. */
bool input_need(DumpInput *input, size_t count, GError **error);

/* Offsets are from the start of the window. */
typedef struct {
    size_t offset;
    size_t length; /* without "\n" or "\r\n" */
    size_t next;
    bool ended; /* false if the input stops with no newline */
} Line;

bool input_line(DumpInput *input, size_t offset, Line *line, GError **error);
Text input_text(const DumpInput *input, const Line *line);

static inline bool line_exists(const Line *line)
{
    return line->next > line->offset;
}

/* The digest of all that was read. */
void input_summarise(const DumpInput *input, DumpSummary *summary);
