/* sreport.c - Slurm's own totals, from `sreport cluster AccountUtilizationByUser`. */
#include "fairbill/slurm/sreport.h"

#include "fairbill/base/amount.h"
#include "fairbill/base/file.h"
#include "slurm/dump/times/clock.h"
#include "slurm/excerpt.h"
#include "slurm/listing/listing.h"
#include "slurm/scan.h"

static const char *const tres_names[SREPORT_TRES_COUNT] = {"billing", "cpu", "gres/gpu"};

static const struct {
    const char *word;
    int seconds;
} units[] = {{"Seconds", 1}, {"Minutes", 60}, {"Hours", SECONDS_PER_HOUR}};

typedef struct {
    Sreport *sreport;
    int cluster, account, login, tres, used;
} Columns;

const char *sreport_tres_name(SreportTres tres)
{
    return tres_names[tres];
}

bool sreport_names(const char *printed, const char *name)
{
    size_t length = strlen(printed);
    if (length > 0 && printed[length - 1] == '+')
        return strlen(name) >= length && g_ascii_strncasecmp(printed, name, length - 1) == 0;
    return g_ascii_strcasecmp(printed, name) == 0;
}

void sreport_free(Sreport *sreport)
{
    g_array_unref(sreport->rows);
    g_string_chunk_free(sreport->strings);
    g_free(sreport);
}

static bool stamp_in(const Zone *zone, const char *text, Stamp *stamp, GError **error)
{
    Clock *clock = clock_new(zone);
    bool ok = clock_read(clock, text_of(text), stamp, error);
    clock_free(clock);
    return ok;
}

static bool read_day(const char *text, Day *day, GError **error)
{
    g_autoptr(Zone) utc = zone_open("UTC", error);
    Stamp stamp;
    if (!utc || !stamp_in(utc, text, &stamp, error))
        return false;
    *day = zone_day(utc, stamp.first);
    return true;
}

static bool read_window(Sreport *sreport, const char *text, GError **error)
{
    g_auto(GStrv) window = text_match(
        text, "Utilization (\\S{1,40}) - (\\S{1,40}) \\((\\d{1,10}) secs\\)", G_REGEX_RAW);
    if (!window)
        return fail(error, "there is no banner of a report by account and user, such as "
                           "'Cluster/Account/User Utilization FIRST - LAST (3600 secs)'");
    sreport->first = g_string_chunk_insert(sreport->strings, window[1]);
    sreport->last = g_string_chunk_insert(sreport->strings, window[2]);
    if (!integer_parse(window[3], 1, INT32_MAX, &sreport->length, error) ||
        !read_day(sreport->first, &sreport->days.first, error) ||
        !read_day(sreport->last, &sreport->days.last, error))
        return false;
    return !period_is_empty(sreport->days) ||
           fail(error, "the banner's window ends before it starts");
}

static bool read_unit(Sreport *sreport, const char *text, GError **error)
{
    g_auto(GStrv) unit = text_match(text, "reported in (?:CPU|TRES) (\\w{1,20})", G_REGEX_RAW);
    for (size_t i = 0; unit && i < G_N_ELEMENTS(units); i++)
        if (strcmp(unit[1], units[i].word) == 0) {
            sreport->unit = units[i].seconds;
            return true;
        }
    return fail(error, "the banner does not say that usage is in seconds, minutes or hours");
}

/* "1234", or with -t secper "1234(5.67%)". */
static bool read_used(const char *text, int unit, int64_t *seconds, GError **error)
{
    Text rest = text_of(text);
    int64_t used = 0;
    if (!take_number(&rest, &used) || (rest.length > 0 && !take_byte(&rest, '(')) ||
        used > INT64_MAX / unit)
        return fail(error, "Used: '%s' is not a whole number", excerpt(text_of(text)).text);
    *seconds = used * unit;
    return true;
}

static bool read_row(Listing *listing, void *context, GError **error)
{
    const Columns *columns = context;
    Sreport *sreport = columns->sreport;
    SreportRow row = {0};
    if (!listing_check_whole(listing, columns->used, error) ||
        !read_used(listing_text(listing, columns->used), sreport->unit, &row.seconds, error))
        return false;

    const char *tres = columns->tres < 0 ? "cpu" : listing_text(listing, columns->tres);
    while (row.tres < SREPORT_TRES_COUNT && g_ascii_strcasecmp(tres, tres_names[row.tres]) != 0)
        row.tres++;
    if (row.tres == SREPORT_TRES_COUNT)
        return true;

    GStringChunk *strings = sreport->strings;
    row.cluster = g_string_chunk_insert_const(strings, listing_text(listing, columns->cluster));
    row.account = g_string_chunk_insert_const(strings, listing_text(listing, columns->account));
    row.user = g_string_chunk_insert_const(strings, listing_text(listing, columns->login));
    sreport->has[row.tres] = true;
    g_array_append_val(sreport->rows, row);
    return true;
}

static bool read_rows(Sreport *sreport, const char *text, GError **error)
{
    g_autoptr(Listing) listing = listing_open(text, sreport->path, "Used");
    if (!listing || listing_column(listing, "Account") < 0 || listing_column(listing, "Login") < 0)
        return fail_at(error, sreport->path, 0, "it lacks the columns Account, Login and Used");
    Columns columns = {
        .sreport = sreport,
        .cluster = listing_column(listing, "Cluster"),
        .account = listing_column(listing, "Account"),
        .login = listing_column(listing, "Login"),
        .tres = listing_column(listing, "TRES Name"),
        .used = listing_column(listing, "Used"),
    };
    if (columns.tres < 0 && !strstr(text, "reported in CPU"))
        return fail_at(error, sreport->path, 0, "it lacks the column TRES Name");
    if (!listing_each(listing, read_row, &columns, error))
        return false;
    return sreport->rows->len > 0 ||
           fail_at(error, sreport->path, 0, "it has no figures for billing, cpu or gres/gpu");
}

static bool read_report(Sreport *sreport, const char *text, GError **error)
{
    if (!read_window(sreport, text, error) || !read_unit(sreport, text, error))
        return fail_in(error, sreport->path, 0);
    return read_rows(sreport, text, error);
}

Sreport *sreport_parse(const char *text, const char *path, GError **error)
{
    g_autoptr(Sreport) sreport = g_new0(Sreport, 1);
    sreport->rows = g_array_new(false, false, sizeof(SreportRow));
    sreport->strings = g_string_chunk_new(4096);
    sreport->path = g_string_chunk_insert(sreport->strings, path);

    if (read_report(sreport, text, error))
        return g_steal_pointer(&sreport);
    error_add_advice(error,
                     "This command writes a report that fairbill reads:\n  " SREPORT_COMMAND);
    return NULL;
}

Sreport *sreport_read(const char *path, GError **error)
{
    g_autofree char *text = file_read_text(path, error);
    return text ? sreport_parse(text, path, error) : NULL;
}

void sreport_set_zone_of_days(Sreport *sreport, const Zone *zone)
{
    Stamp first;
    Stamp last;
    if (stamp_in(zone, sreport->first, &first, NULL) && stamp_in(zone, sreport->last, &last, NULL))
        sreport->days = (Period){zone_day(zone, first.first), zone_day(zone, last.first)};
}

bool sreport_start(const Sreport *sreport, const Zone *zone, int64_t *start)
{
    Stamp first;
    Stamp last;
    if (!stamp_in(zone, sreport->first, &first, NULL) ||
        !stamp_in(zone, sreport->last, &last, NULL))
        return false;
    const int64_t starts[] = {first.first, first.last};
    for (size_t i = 0; i < G_N_ELEMENTS(starts); i++) {
        int64_t last_second = starts[i] + sreport->length - 1;
        if (last_second == last.first || last_second == last.last) {
            *start = starts[i];
            return true;
        }
    }
    return false;
}
