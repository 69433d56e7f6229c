/* input.c - a dump's bytes through a sliding window, unpacked and digested on the way. */
#include "slurm/dump/stream/input.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>
#include <zlib.h>

enum {
    CHUNK = 128 << 10, /* small enough to be parsed while it is in the processor's cache */
    GZIP_ONLY = 16 + MAX_WBITS,
};

typedef enum { PACKING_UNKNOWN, PACKING_NONE, PACKING_GZIP } Compression;

struct DumpInput {
    char *buffer;
    size_t start, end, capacity;
    bool at_end;
    bool returns_only; /* lines end as some spreadsheets on a Mac end them */

    int descriptor;
    const DumpOptions *options;
    int64_t done, total; /* bytes of the file */
    XXH3_state_t *digest;

    Compression packing;
    z_stream gzip;
    bool inside_member; /* gzip files may be joined end to end */
    unsigned char packed[CHUNK];
};

DumpInput *input_new(int descriptor, const DumpOptions *options)
{
    DumpInput *input = g_new0(DumpInput, 1);
    input->buffer = g_malloc0(INPUT_SLACK);
    input->descriptor = descriptor;
    input->options = options;
    input->digest = XXH3_createState();
    if (XXH3_128bits_reset(input->digest) != XXH_OK ||
        inflateInit2(&input->gzip, GZIP_ONLY) != Z_OK)
        g_error("out of memory");

    struct stat status;
    if (fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode))
        input->total = status.st_size;
    return input;
}

void input_free(DumpInput *input)
{
    inflateEnd(&input->gzip);
    XXH3_freeState(input->digest);
    g_free(input->buffer);
    g_free(input);
}

/* A whole chunk, unless the file ends first. */
static bool read_chunk(DumpInput *input, void *into, size_t *count, GError **error)
{
    for (*count = 0; *count < CHUNK;) {
        ssize_t got = read(input->descriptor, (char *)into + *count, CHUNK - *count);
        if (got == 0)
            break;
        if (got < 0 && errno != EINTR)
            return fail(error, "cannot read it: %s", g_strerror(errno));
        *count += (size_t)MAX(got, 0);
    }
    input->done += (int64_t)*count;
    input->at_end = *count < CHUNK && input->packing != PACKING_GZIP;
    if (input->options->on_progress)
        input->options->on_progress(input->done, input->total, input->options->context);
    return true;
}

static bool feed_gzip(DumpInput *input, GError **error)
{
    size_t count = 0;
    if (!read_chunk(input, input->packed, &count, error))
        return false;
    if (count == 0 && input->inside_member)
        return fail(error, "the gzip data stops early: the file was cut short");
    input->at_end = count == 0;
    input->gzip.next_in = input->packed;
    input->gzip.avail_in = (uInt)count;
    return true;
}

static bool unpack_chunk(DumpInput *input, void *into, size_t *count, GError **error)
{
    z_stream *gzip = &input->gzip;
    gzip->next_out = into;
    gzip->avail_out = CHUNK;
    while (gzip->avail_out > 0) {
        if (gzip->avail_in == 0 && !feed_gzip(input, error))
            return false;
        if (input->at_end)
            break;
        int result = inflate(gzip, Z_NO_FLUSH);
        if (result != Z_OK && result != Z_STREAM_END)
            return fail(error, "the gzip data is damaged: %s",
                        gzip->msg ? gzip->msg : zError(result));
        input->inside_member = result == Z_OK;
        if (result == Z_STREAM_END)
            inflateReset(gzip);
    }
    *count = CHUNK - gzip->avail_out;
    return true;
}

static bool read_first_chunk(DumpInput *input, void *into, size_t *count, GError **error)
{
    input->packing = PACKING_NONE;
    if (!read_chunk(input, into, count, error))
        return false;
    if (*count < 2 || memcmp(into, "\x1f\x8b", 2) != 0)
        return true;

    input->packing = PACKING_GZIP;
    input->at_end = false;
    input->gzip.next_in = memcpy(input->packed, into, *count);
    input->gzip.avail_in = (uInt)*count;
    return unpack_chunk(input, into, count, error);
}

static void returns_to_newlines(char *text, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (text[i] == '\r')
            text[i] = '\n';
}

static bool fill(DumpInput *input, GError **error)
{
    size_t held = input->end - input->start;
    if (held > DUMP_MOST_ROW_BYTES)
        return fail(error, "a row is longer than the limit of %d MiB", DUMP_MOST_ROW_BYTES >> 20);
    memmove(input->buffer, input->buffer + input->start, held);
    input->start = 0;
    input->end = held;
    if (input->capacity < held + CHUNK) {
        input->capacity = 2 * held + CHUNK;
        input->buffer = g_realloc(input->buffer, input->capacity + INPUT_SLACK);
    }

    char *into = input->buffer + held;
    size_t count = 0;
    bool is_first = input->packing == PACKING_UNKNOWN;
    bool ok = input->packing == PACKING_NONE   ? read_chunk(input, into, &count, error)
              : input->packing == PACKING_GZIP ? unpack_chunk(input, into, &count, error)
                                               : read_first_chunk(input, into, &count, error);
    if (!ok)
        return false;
    XXH3_128bits_update(input->digest, into, count);
    if (is_first)
        input->returns_only = memchr(into, '\r', count) && !memchr(into, '\n', count);
    if (input->returns_only)
        returns_to_newlines(into, count);
    input->end += count;
    memset(input->buffer + input->end, 0, INPUT_SLACK);
    return true;
}

Text input_window(const DumpInput *input)
{
    return (Text){input->buffer + input->start, input->end - input->start};
}

void input_skip(DumpInput *input, size_t count)
{
    input->start += count;
}

bool input_need(DumpInput *input, size_t count, GError **error)
{
    while (input->end - input->start < count && !input->at_end)
        if (!fill(input, error))
            return false;
    return true;
}

bool input_line(DumpInput *input, size_t offset, Line *line, GError **error)
{
    Text window = input_window(input);
    const char *newline = memchr(window.data + offset, '\n', window.length - offset);
    while (!newline && !input->at_end) {
        size_t searched = window.length;
        if (!fill(input, error))
            return false;
        window = input_window(input);
        newline = memchr(window.data + searched, '\n', window.length - searched);
    }
    size_t end = newline ? (size_t)(newline - window.data) : window.length;
    bool has_return = end > offset && window.data[end - 1] == '\r';
    *line = (Line){offset, end - offset - has_return, end + (newline != NULL), newline != NULL};
    return true;
}

Text input_text(const DumpInput *input, const Line *line)
{
    return (Text){input->buffer + input->start + line->offset, line->length};
}

void input_summarise(const DumpInput *input, DumpSummary *summary)
{
    XXH128_hash_t hash = XXH3_128bits_digest(input->digest);
    g_snprintf(summary->digest, sizeof summary->digest,
               "%016" G_GINT64_MODIFIER "x%016" G_GINT64_MODIFIER "x", hash.high64, hash.low64);
}
