/* clock.c - the ways in which dumps spell times and lengths of time. */
#include "slurm/dump/times/clock.h"

#include "fairbill/base/amount.h"
#include "fairbill/slurm/dump.h"
#include "slurm/excerpt.h"
#include "slurm/scan.h"

enum {
    HOUR_BYTES = 13,  /* 2026-10-05T10 */
    STAMP_BYTES = 19, /* 2026-10-05T10:00:00 */
    MEMO_HOURS = 2048,
    MOST_DURATION_NUMBER = INT32_MAX,
};

/* Slurm's NO_VAL, which old releases print as a day in 2106. */
#define NO_TIME INT64_C(4294967294)

/* An hour of the clock, all of whose times lie the same distance from their readings. */
typedef struct {
    char text[HOUR_BYTES];
    Stamp start; /* all 0 in an empty slot */
} KnownHour;

struct Clock {
    const Zone *zone;
    bool has_used_zone;
    KnownHour hours[MEMO_HOURS];
};

/* A time as it is written. */
typedef struct {
    int64_t seconds; /* since 1970; 0 where there is no time */
    bool is_local;
} Written;

Clock *clock_new(const Zone *zone)
{
    Clock *clock = g_new0(Clock, 1);
    clock->zone = zone;
    return clock;
}

void clock_free(Clock *clock)
{
    g_free(clock);
}

bool clock_has_used_zone(const Clock *clock)
{
    return clock->has_used_zone;
}

/* Two digits, or a number too large for any field of a clock. */
static inline unsigned two_digits(const char *at)
{
    unsigned tens = (unsigned char)at[0] - (unsigned)'0';
    unsigned units = (unsigned char)at[1] - (unsigned)'0';
    return tens <= 9 && units <= 9 ? tens * 10 + units : 100;
}

/* ":MM:SS" */
static inline bool minutes_and_seconds(const char *at, int64_t *seconds)
{
    unsigned minute = two_digits(at + 1);
    unsigned second = two_digits(at + 4);
    *seconds = minute * 60 + second;
    return at[0] == ':' && at[3] == ':' && minute < 60 && second < 60;
}

static bool take_clock(Text *text, int64_t most_hours, int64_t *seconds)
{
    int64_t hours = 0;
    if (!take_number(text, &hours) || hours > most_hours || text->length < 6 ||
        !minutes_and_seconds(text->data, seconds))
        return false;
    *seconds += hours * SECONDS_PER_HOUR;
    *text = text_after(*text, 6);
    return true;
}

static bool is_clock(Text text, int64_t most_hours, int64_t *seconds)
{
    return take_clock(&text, most_hours, seconds) && text.length == 0;
}

bool duration_read(Text text, int unit, int64_t *seconds)
{
    Text rest = text;
    int64_t number = 0;
    if (!take_number(&rest, &number)) {
        *seconds = DURATION_UNKNOWN;
        return text.length == 0 || text_equals(text, "UNLIMITED") || text_equals(text, "INVALID") ||
               text_equals(text, "Partition_Limit");
    }
    if (number > MOST_DURATION_NUMBER)
        return false;
    if (rest.length == 0) {
        *seconds = number * unit;
        return true;
    }
    if (!take_byte(&rest, '-'))
        return is_clock(text, MOST_DURATION_NUMBER, seconds);
    if (!is_clock(rest, 23, seconds))
        return false;
    *seconds += number * SECONDS_PER_DAY;
    return true;
}

static bool is_no_time(Text text)
{
    return text.length == 0 || text_equals(text, "Unknown") || text_equals(text, "None") ||
           text_equals(text, "0");
}

/* Each reader below returns what is wrong with the text, or NULL. */
static const char *const not_a_time = "is not a time such as 2026-10-05T10:00:00 or 1791194400";

/* The year comes first, or last after dots, which always put the day before the month. */
static const char *take_date(Text *text, Day *day)
{
    int64_t parts[3] = {0};
    if (!take_number(text, &parts[0]) || text->length == 0)
        return not_a_time;
    char mark = text->data[0];
    if (!is_one_of(mark, "-/.") || !take_byte(text, mark) || !take_number(text, &parts[1]) ||
        !take_byte(text, mark) || !take_number(text, &parts[2]) ||
        MAX(MAX(parts[0], parts[1]), parts[2]) > 9999)
        return not_a_time;

    bool year_first = parts[0] > 999;
    if (!year_first && (mark != '.' || parts[2] <= 999))
        return "is a time whose date could have the day or the month first";
    Date date = {(int)parts[year_first ? 0 : 2], (int)parts[1], (int)parts[year_first ? 2 : 0]};
    if (date.year == 1969 && date.month == 12 && date.day == 31)
        *day = -1; /* time 0, west of Greenwich */
    else if (date_is_valid(date))
        *day = day_from_date(date);
    else
        return "is a time on no day of the calendar";
    return NULL;
}

/* "Z", "+02", "+0200" or "+02:00" */
static bool offset_read(Text text, int64_t *offset)
{
    *offset = 0;
    take_byte(&text, ' ');
    if (text_equals(text, "Z") || text_equals(text, "UTC"))
        return true;
    bool is_west = take_byte(&text, '-');
    if ((!is_west && !take_byte(&text, '+')) || text.length < 2)
        return false;
    unsigned hours = two_digits(text.data);
    text = text_after(text, 2);
    bool has_minutes = take_byte(&text, ':') || text.length > 0;
    unsigned minutes = !has_minutes ? 0 : text.length == 2 ? two_digits(text.data) : 60;
    *offset = (int64_t)(hours * SECONDS_PER_HOUR + minutes * 60) * (is_west ? -1 : 1);
    return hours <= 14 && minutes < 60;
}

static const char *calendar_read(Text text, Written *written)
{
    Day day = 0;
    const char *fault = take_date(&text, &day);
    if (fault)
        return fault;
    if (text.length <= strlen("T10:00"))
        return "is a time that has lost its seconds, as spreadsheets drop them";
    int64_t seconds = 0;
    int64_t offset = 0;
    if ((!take_byte(&text, 'T') && !take_byte(&text, ' ')) || !take_clock(&text, 23, &seconds))
        return not_a_time;
    if (take_prefix(&text, ".0"))
        while (take_byte(&text, '0'))
            continue;
    if (text.length > 0 && !offset_read(text, &offset))
        return not_a_time;

    seconds += (int64_t)day * SECONDS_PER_DAY - offset;
    bool is_none = seconds < SECONDS_PER_DAY || ABS(seconds - NO_TIME) < SECONDS_PER_DAY;
    *written = (Written){is_none ? 0 : seconds, text.length == 0};
    return NULL;
}

static const char *written_read(Text text, Written *written)
{
    *written = (Written){0, false};
    if (is_no_time(text))
        return NULL;
    int64_t number = 0;
    const char *fault = NULL;
    if (is_number(text, &number))
        written->seconds = number;
    else
        fault = calendar_read(text, written);
    if (written->seconds == NO_TIME || written->seconds == NO_TIME + 1)
        written->seconds = 0;
    if (!fault && written->seconds != 0 &&
        (written->seconds < DUMP_EARLIEST_TIME || written->seconds >= DUMP_LATEST_TIME))
        return "is a time outside the years 2000 to 2099";
    return fault;
}

bool is_too_early(Text text)
{
    Written written;
    return written_read(text, &written) && written.seconds > 0 &&
           written.seconds < DUMP_EARLIEST_TIME;
}

bool is_time(Text text)
{
    Written written;
    return !written_read(text, &written) || is_too_early(text);
}

/* Hours that follow each other get slots that do, so a month of them never collides. */
static KnownHour *slot_of(Clock *clock, const char *text)
{
    unsigned day = (unsigned)((text[5] * 10 + text[6]) * 31 + text[8] * 10 + text[9]);
    return &clock->hours[(day * 24 + (unsigned)(text[11] * 10 + text[12])) % MEMO_HOURS];
}

/* sacct's own spelling, in an hour seen before: nearly every time in a dump. */
static bool recall(Clock *clock, Text text, Stamp *stamp)
{
    if (text.length != STAMP_BYTES)
        return false;
    const KnownHour *hour = slot_of(clock, text.data);
    int64_t seconds = 0;
    if (!hour->start.first || memcmp(hour->text, text.data, HOUR_BYTES) != 0 ||
        !minutes_and_seconds(text.data + HOUR_BYTES, &seconds))
        return false;
    *stamp = (Stamp){hour->start.first + seconds, hour->start.last + seconds,
                     hour->start.clock + seconds};
    return true;
}

static bool stamp_at(const Zone *zone, int64_t clock, Stamp *stamp)
{
    int64_t moments[2];
    int count = zone_moments(zone, clock, moments);
    if (count > 0)
        *stamp = (Stamp){moments[0], moments[count - 1], clock};
    return count > 0;
}

/* Some zones change their clocks in the middle of an hour, which is then not remembered. */
static void remember(Clock *clock, Text text, int64_t seconds)
{
    int64_t past = 0;
    int64_t rest = SECONDS_PER_HOUR - 1;
    Stamp start;
    Stamp end;
    if (text.length != STAMP_BYTES || !minutes_and_seconds(text.data + HOUR_BYTES, &past) ||
        !stamp_at(clock->zone, seconds - past, &start) ||
        !stamp_at(clock->zone, seconds - past + rest, &end) || end.first != start.first + rest ||
        end.last != start.last + rest)
        return;
    KnownHour *hour = slot_of(clock, text.data);
    hour->start = start;
    memcpy(hour->text, text.data, HOUR_BYTES);
}

bool clock_read(Clock *clock, Text text, Stamp *stamp, GError **error)
{
    if (recall(clock, text, stamp))
        return true;
    Written written;
    const char *fault = written_read(text, &written);
    if (fault)
        return fail(error, "'%s' %s", excerpt(text).text, fault);
    *stamp = (Stamp){written.seconds, written.seconds, 0};
    if (!written.is_local || written.seconds == 0)
        return true;

    clock->has_used_zone = true;
    if (!stamp_at(clock->zone, written.seconds, stamp))
        return fail(error,
                    "clocks in %s skipped %s, so sacct printed these times in another zone; "
                    "name it with --dump-timezone",
                    zone_name(clock->zone), excerpt(text).text);
    remember(clock, text, written.seconds);
    return true;
}
