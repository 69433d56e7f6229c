/* month_split.c - one month's lines of usage, shared out among users, days, runs or other keys.
 *
 * While the month is summed, so are rows by those keys. Each row lies within one stretch, and takes
 * the cents that fall on it when the stretch's rows are laid end to end in order of their labels.
 */
#include "finance/splits/month_split.h"

#include "fairbill/base/slots.h"
#include "finance/budgets/spending.h"

/* What the split knows of a stretch's lab. */
typedef struct {
    const char *account, *department; /* today's; NULL until the stretch is met */
    bool kept, by_day;
} SplitLab;

/* A row's data is its Stretch. Its sums are its billing's parts, and then these. */
enum { ROW_DAY = BILLING_PARTS, ROW_SUMS };

/* Takes the place of a row's data during a walk over runs. */
typedef struct {
    StretchPlace place;
    bool kept;
} RowPlace;

struct MonthSplit {
    Months *months;
    UsageSums *sums;
    SplitQuery query;
    const char *month;        /* its label */
    GHashTable *prepaid_labs; /* their days differ in what is due */
    GArray *labs;             /* slots of SplitLab, by Stretch.index */
    Grouping grouping;
    GroupBy *groups;
    UsageLines *lines;
    RowPlace *places;
    PartVisit visit;
    void *context;
};

void month_split_free(MonthSplit *split)
{
    g_hash_table_unref(split->prepaid_labs);
    g_array_unref(split->labs);
    group_by_free(split->groups);
    g_clear_pointer(&split->lines, usage_lines_free);
    g_free(split->places);
    g_free(split);
}

static const SplitLab *lab_of(MonthSplit *split, const Stretch *stretch)
{
    SplitLab *known = slot_at(split->labs, SplitLab, stretch->index);
    if (G_UNLIKELY(!known->account)) {
        const Site *site = split->months->books->site;
        const Lab *lab = site_lab(site, stretch->lab->account);
        *known = (SplitLab){g_intern_string(lab->account), g_intern_string(lab->department),
                            filter_keeps(&split->query.filter, site, KEY_LAB, lab->account),
                            grouping_find(&split->query.keys, KEY_DAY) >= 0 ||
                                g_hash_table_contains(split->prepaid_labs, lab)};
    }
    return known;
}

/* NULL for usage that was not asked for. Where days make no difference, a stretch's usage all goes
 * under its first, which spares up to 30 rows in 31. */
static TotalsRow *row_of(MonthSplit *split, const Stretch *stretch, const PricedUse *priced)
{
    const SplitLab *lab = lab_of(split, stretch);
    if (!lab->kept || !period_holds(split->query.days, priced->use->day))
        return NULL;
    DailyUse use = *priced->use;
    use.day = lab->by_day ? use.day : stretch->days.first;
    TotalsRow *row =
        group_by_row(split->groups, &(PricedUse){&use, priced->charge, .run = priced->run});
    row->sums[ROW_DAY] = use.day;
    return row;
}

static void add_to_row(const Stretch *stretch, const PricedUse *priced,
                       const Amount parts[BILLING_PARTS], void *split)
{
    TotalsRow *row = row_of(split, stretch, priced);
    if (!row)
        return;
    row->data = (void *)stretch;
    for (int part = 0; part < BILLING_PARTS; part++)
        row->sums[part] += parts[part];
}

MonthSplit *month_split_begin(Months *months, UsageSums *sums, const SplitQuery *query,
                              GError **error)
{
    Period month = period_month(query->days.first, 0);
    GHashTable *prepaid_labs = months_prepaid_labs(months, month, error);
    if (!prepaid_labs)
        return NULL;
    MonthSplit *split = g_new(MonthSplit, 1);
    *split = (MonthSplit){months,
                          sums,
                          *query,
                          g_intern_string(period_name(month).text),
                          prepaid_labs,
                          slots_new(sizeof(SplitLab)),
                          .grouping = BY_LAB};
    for (size_t i = 0; i < query->keys.count; i++)
        grouping_add(&split->grouping, query->keys.keys[i]);
    Books *books = charger_books(usage_sums_charger(sums));
    Grouping of_terms = terms_keys(&books->site->finance);
    for (size_t i = 0; i < of_terms.count; i++)
        grouping_add(&split->grouping, of_terms.keys[i]);
    grouping_add(&split->grouping, KEY_DAY);
    split->groups = group_by_new(books, &split->grouping, ROW_SUMS);
    usage_sums_watch(sums, add_to_row, split);
    return split;
}

static bool has_price(const Months *months, Period days)
{
    const Site *site = months->books->site;
    const Closing *closing = months_closing(months, period_month(days.first, 0));
    return closing && !is_what_if(site, closing, months->asked)
               ? closing->currency != NULL
               : finance_price_on(&site->finance, days.last) != NO_PRICE;
}

static bool has_money(const Months *months, Period period)
{
    for (Period days = first_month_of(period); !period_is_empty(days);
         days = next_month_of(period, days))
        if (has_price(months, days))
            return true;
    return months->books->site->finance.currency != NULL;
}

bool month_splits_begin(GPtrArray *splits, Months *months, SplitQuery query, GArray *readers,
                        GError **error)
{
    Period period = query.days;
    query.only_money |= !has_money(months, period);
    bool by_run = grouping_needs_runs(&query.keys);
    for (query.days = first_month_of(period); !period_is_empty(query.days);
         query.days = next_month_of(period, query.days)) {
        if (query.only_money && !has_price(months, query.days))
            continue;
        Period month = period_month(query.days.first, 0);
        Charger *charger = months_charger_as_asked(months, month, error);
        MonthSplit *split =
            charger ? month_split_begin(months, months_sums(months, charger, by_run, readers),
                                        &query, error)
                    : NULL;
        if (!split)
            return false;
        g_ptr_array_add(splits, split);
    }
    return true;
}

const Bill *month_split_finish(MonthSplit *split, GError **error)
{
    Period days = split->query.days;
    const MonthUse *prepaid;
    if (months_prepaid(split->months, period_month(days.first, 0), &prepaid, error))
        split->lines = usage_lines_new(split->sums, days, prepaid, error);
    return split->lines ? usage_lines_bill(split->lines) : NULL;
}

static bool row_is_kept(const MonthSplit *split, const TotalsRow *row)
{
    for (size_t i = 1; i < split->grouping.count; i++)
        if (!filter_keeps(&split->query.filter, split->months->books->site, split->grouping.keys[i],
                          row->labels[i]))
            return false;
    return true;
}

static void visit_funds(MonthSplit *split, const Stretch *stretch, const TotalsRow *row,
                        const PricedUse *priced, const Due *dues)
{
    const SplitLab *lab = lab_of(split, stretch);
    UsagePart part = {.priced = priced};
    for (size_t i = 1; i < split->grouping.count; i++)
        part.labels[split->grouping.keys[i]] = row->labels[i];
    part.labels[KEY_LAB] = lab->account;
    part.labels[KEY_DEPARTMENT] = lab->department;
    part.labels[KEY_MONTH] = split->month;
    for (unsigned i = 0; i < stretch->terms.funds->len; i++) {
        part.labels[KEY_FUND] = g_array_index(stretch->terms.funds, FundPart, i).fund;
        part.due = &dues[i];
        split->visit(&part, split->context);
    }
}

/* How much of a stretch its rows have taken so far. */
typedef struct {
    StretchPlace place;
    Amount by_day[MOST_MONTH_DAYS];
} StretchTaken;

/* Visits each row's parts or, with `places`, only notes where it begins. */
static void lay_out_rows(MonthSplit *split)
{
    g_autoptr(Totals) rows = group_by_finish(split->groups, NULL);
    g_autofree StretchTaken *taken = g_new0(StretchTaken, split->labs->len);
    for (size_t i = 0; i < rows->count; i++) {
        TotalsRow *row = (TotalsRow *)totals_row(rows, i);
        const Stretch *stretch = row->data;
        Day day = (Day)row->sums[ROW_DAY];
        StretchPlace *place = &taken[stretch->index].place;
        Amount *same_day = &taken[stretch->index].by_day[day - stretch->days.first];
        place->same_day = *same_day;
        RowPlace start = {*place, row_is_kept(split, row)};
        const Due *dues = usage_lines_share(split->lines, stretch, day, row->sums, place);
        *same_day = place->same_day;
        if (split->places)
            row->data = memcpy(&split->places[i], &start, sizeof start);
        else if (start.kept)
            visit_funds(split, stretch, row, NULL, dues);
    }
}

void month_split_each_part(MonthSplit *split, PartVisit visit, void *context)
{
    split->visit = visit;
    split->context = context;
    lay_out_rows(split);
}

static void share_out_piece(const PricedUse *priced, const Amount parts[BILLING_PARTS],
                            void *context)
{
    MonthSplit *split = context;
    const Stretch *stretch = usage_sums_stretch(split->sums, priced);
    const TotalsRow *row = row_of(split, stretch, priced);
    RowPlace *own = row ? row->data : NULL;
    if (own && own->kept)
        visit_funds(split, stretch, row, priced,
                    usage_lines_share(split->lines, stretch, priced->use->day, parts, &own->place));
}

ChargedWalk month_split_walk(MonthSplit *split, PartVisit visit, void *context)
{
    split->visit = visit;
    split->context = context;
    split->places = g_new(RowPlace, group_by_rows(split->groups)->len);
    lay_out_rows(split);
    return (ChargedWalk){usage_sums_charger(split->sums), split->query.days, share_out_piece,
                         .context = split};
}
