/* span.c - when a run ran, from the times and lengths that its row prints.
 *
 * In the repeated autumn hour each printed time has two readings. End - Start = Elapsed + Suspended
 * and Submit <= Start choose between them, and what they leave open is passed on as a dst_shift. */
#include "slurm/dump/times/span.h"

#include "fairbill/base/amount.h"

/* End - Start, as far as the lengths tell: without Suspended, the least that it can be. */
static int64_t printed_length(const PrintedTimes *printed)
{
    return MAX(printed->elapsed, 0) + MAX(printed->suspended, 0);
}

/* Of the lengths that Start and End allow, the nearest to the printed one that is not short. */
static int64_t choose_length(const PrintedTimes *printed)
{
    int64_t longest = printed->end.last - printed->start.first;
    int64_t others[] = {printed->end.first - printed->start.first,
                        printed->end.last - printed->start.last,
                        printed->end.first - printed->start.last};
    int64_t length = longest;
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
        if (others[i] >= printed_length(printed))
            length = MIN(length, others[i]);
    return length;
}

static bool is_clock_change(int64_t seconds)
{
    return seconds == SECONDS_PER_HOUR || seconds == SECONDS_PER_HOUR / 2;
}

/* Read in the wrong zone, a run across a clock change gains or loses the size of that change. */
static bool suggests_other_zone(const PrintedTimes *printed, int64_t length)
{
    int64_t excess = length - printed_length(printed);
    if (!is_clock_change(ABS(excess)) || !printed->start.clock || !printed->end.clock ||
        printed->elapsed == DURATION_UNKNOWN)
        return false;
    /* With no Suspended column an excess is a suspension, unless our zone alone put it there. */
    return excess < 0 || printed->suspended != DURATION_UNKNOWN ||
           printed->end.clock - printed->start.clock == printed->elapsed;
}

static bool ended_length(const PrintedTimes *printed, int64_t *length, GError **error)
{
    *length = choose_length(printed);
    if (*length == printed->elapsed)
        return true;
    if (printed->elapsed == DURATION_UNKNOWN && *length != printed->end.last - printed->start.first)
        return fail(error, "the clocks went back during this run, and with no Elapsed column its "
                           "length could be read in two ways");
    if (suggests_other_zone(printed, *length))
        return fail(error,
                    "Start and End are %" G_GINT64_FORMAT " s apart, but the run lasted "
                    "%" G_GINT64_FORMAT " s. That is a clock change, so sacct printed these times "
                    "in another zone; name it with --dump-timezone",
                    *length, printed_length(printed));
    /* A node's clock can put End a moment before Start; sacct then prints an Elapsed of 0. */
    if (*length < 0 && printed->elapsed != 0)
        return fail(error, "End is before Start");
    *length = MAX(*length, 0);
    return true;
}

static bool start_fits(const PrintedTimes *printed, int64_t start, int64_t length)
{
    return !printed->end.first || start + length == printed->end.first ||
           start + length == printed->end.last;
}

static void settle_start(const PrintedTimes *printed, int64_t length, DumpRun *run)
{
    const Stamp *start = &printed->start;
    bool first_fits = start_fits(printed, start->first, length);
    bool later_fits = start_fits(printed, start->last, length);
    /* Only a resize row starts before its Submit: that makes a reading unlikely, not impossible. */
    bool too_early = start->first < printed->submit.first && start->last >= printed->submit.first;
    bool is_later = later_fits && (too_early || !first_fits);
    run->times.start = is_later ? start->last : start->first;
    int64_t other = is_later ? start->first : start->last;
    run->start_dst_shift = first_fits && later_fits ? (int32_t)(other - run->times.start) : 0;
    run->times.end = run->times.start + length;
}

/* Any row may be a resize row, whose Submit lies between its Start and its End. */
static void settle_submit(const Stamp *submit, DumpRun *run)
{
    int64_t latest = run->times.end + MAX(run->start_dst_shift, 0);
    run->times.submit = submit->first;
    run->submit_dst_shift = submit->last <= latest ? (int32_t)(submit->last - submit->first) : 0;
}

bool span_settle(const PrintedTimes *printed, DumpRun *run, GError **error)
{
    if (!printed->submit.first)
        return fail(error, "a job that started has no Submit time");
    if (!printed->end.first && printed->elapsed == DURATION_UNKNOWN)
        return fail(error, "this run is still going, and with no Elapsed its length is not known");

    int64_t length = printed_length(printed);
    if (printed->end.first && !ended_length(printed, &length, error))
        return false;
    if (length > DUMP_MOST_RUN_SECONDS)
        return fail(error, "the run is longer than the limit of 10 years");

    settle_start(printed, length, run);
    settle_submit(&printed->submit, run);
    int64_t suspended = printed->suspended;
    if (suspended == DURATION_UNKNOWN)
        suspended = printed->elapsed == DURATION_UNKNOWN ? 0 : length - printed->elapsed;
    run->times.suspended = CLAMP(suspended, 0, length);
    return true;
}
