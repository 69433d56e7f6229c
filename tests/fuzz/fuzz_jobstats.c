/* fuzz_jobstats.c - a jobstats summary: the bytes as its JSON, and as its gzip data. */
#include "fuzz/dump_harness.h"
#include "slurm/dump/use/jobstats.h"

#include <zlib.h>

static void read_packed(const uint8_t *packed, size_t size)
{
    static JobstatsReader *reader;
    if (!reader)
        reader = jobstats_reader_new();
    g_autofree char *base64 = g_base64_encode(packed, size);
    g_autofree char *comment = g_strconcat("JS1:", base64, NULL);
    DumpRun run = {.times = {.end = 60}, .size = {.nodes = 1}, .devices = text_of("gres/gpu=1")};
    if (jobstats_read(reader, text_of(comment), &run) != SUMMARY_READ)
        g_assert_true(run.use.measured == 0);
    check_use(&run.use);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static z_stream gzip;
    if (!gzip.state)
        g_assert_true(deflateInit2(&gzip, 0, Z_DEFLATED, 16 + MAX_WBITS, 1, 0) == Z_OK);
    deflateReset(&gzip);
    gzip.avail_out = (uInt)deflateBound(&gzip, size) + 64;
    g_autofree uint8_t *packed = g_malloc(gzip.avail_out);
    gzip.next_out = packed;
    gzip.next_in = (Bytef *)data;
    gzip.avail_in = (uInt)size;
    g_assert_true(deflate(&gzip, Z_FINISH) == Z_STREAM_END);
    read_packed(packed, gzip.total_out);
    read_packed(data, size);
    return 0;
}
