/* dump_harness.h - reads bytes as a dump, and checks what dump.h promises of each run. */
#pragma once

#include "fairbill/slurm/dump.h"
#include "fairbill/slurm/tres.h"
#include "fuzz/fuzz.h"

#include <sys/mman.h>
#include <unistd.h>

static inline void check_use(const RunUse *use)
{
    for (Quantity quantity = 0; quantity < QUANTITY_COUNT; quantity++)
        g_assert_true(use->values[quantity] >= 0 &&
                      use->values[quantity] <= (use_has(use, quantity) ? USE_MOST : 0));
    g_assert_true(use->values[USED_GPU_PERMYRIAD] <= USE_FULL_GPU);
}

static inline bool check_run(const DumpRun *run, void *context, G_GNUC_UNUSED GError **error)
{
    const RunTimes *times = &run->times;
    g_assert_true(times->submit > 0 && times->start > 0);
    g_assert_true(times->start <= times->end && times->end - times->start <= DUMP_MOST_RUN_SECONDS);
    g_assert_true(times->suspended >= 0 && times->suspended <= times->end - times->start);
    g_assert_true(run->submit_dst_shift >= 0);
    g_assert_true(run->size.cpus <= TRES_MOST_COUNT && run->size.billing <= TRES_MOST_SIZE);
    g_assert_true(run->lab.length > 0);
    check_use(&run->use);

    const Text texts[] = {run->cluster, run->lab,   run->user,   run->partition,
                          run->qos,     run->hosts, run->devices};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_assert_true(g_utf8_validate_len(texts[i].data, texts[i].length, NULL));
    g_free(g_memdup2(run->name.data, run->name.length));
    ++*(int64_t *)context;
    return true;
}

static inline void fuzz_dump(Text prefix, const uint8_t *data, size_t size, const char *columns)
{
    static Zone *zone;
    if (!zone)
        zone = zone_open("America/New_York", NULL);
    int descriptor = memfd_create("dump", MFD_CLOEXEC);
    g_assert_true(pwrite(descriptor, prefix.data, prefix.length, 0) == (ssize_t)prefix.length);
    g_assert_true(pwrite(descriptor, data, size, (off_t)prefix.length) == (ssize_t)size);

    int64_t runs = 0;
    DumpOptions options = {.zone = zone, .columns = columns, .on_run = check_run, .context = &runs};
    DumpSummary summary;
    GError *error = NULL;
    if (fuzz_outcome(dump_read(descriptor, "dump", &options, &summary, &error), &error))
        g_assert_true(summary.runs == runs);
    close(descriptor);
}
