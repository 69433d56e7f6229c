/* usage_lines.c - days of one month's usage as lines of a bill, and each piece's part of those.
 *
 * A stretch has a line for each fund. A line's cents are spread over its days, and prepaid awards
 * pay for those of some days. Part of a month is cut from the lines of the whole, so that the parts
 * add up to it. */
#include "finance/charging/usage_lines.h"

typedef struct {
    const Stretch *stretch;
    Amount billing[STRETCH_PARTS]; /* on the days that `dues` are for */
    LabDay *prepaid;               /* the lab's days, where it drew on an award; else NULL */
    GArray *dues;                  /* of Due, one for each fund */
    Money *unsubsidised;           /* for each fund, the part of LESS_PREPAID that was subsidy */
} StretchLines;

struct UsageLines {
    const Site *site;
    Period days, month;
    const MonthUse *prepaid;
    GArray *stretches; /* of StretchLines, by Stretch.index */
    Bill *bill;
    GArray *shares; /* of Due: the answer of usage_lines_share */
};

static void stretch_lines_clear(void *data)
{
    StretchLines *own = data;
    g_clear_pointer(&own->dues, g_array_unref);
    g_free(own->prepaid);
    g_free(own->unsubsidised);
}

void usage_lines_free(UsageLines *lines)
{
    g_array_unref(lines->stretches);
    g_array_unref(lines->shares);
    bill_free(lines->bill);
    g_free(lines);
}

static LabDay *prepaid_days(const UsageLines *lines, const Lab *lab)
{
    const MonthUse *use = lines->prepaid;
    const LabMonth *own =
        use ? g_hash_table_lookup(use->labs, site_lab(use->site, lab->account)) : NULL;
    if (!own || own->draws->len == 0)
        return NULL;
    LabDay *days = g_new(LabDay, MOST_MONTH_DAYS);
    lab_month_days(own, lines->month, days);
    return days;
}

/* How much of some charged billing on a day is PAID, or PAID_IN_HOURS. */
static Amount prepaid_part(const StretchLines *own, int part, int at, Amount charged)
{
    if (!own->prepaid)
        return 0;
    const LabDay *day = &own->prepaid[at];
    Amount paid = part == PAID ? day_prepaid_money(day) : day->prepaid[IN_HOURS];
    Amount whole = day->used[part == PAID ? IN_MONEY : IN_HOURS];
    return paid > 0 && paid >= whole ? charged
                                     : (Amount)((double)charged * fraction_of(paid, whole));
}

static void sum_days(const UsageLines *lines, const StretchLines *own, Period days,
                     Amount sum[STRETCH_PARTS])
{
    memset(sum, 0, STRETCH_PARTS * sizeof *sum);
    for (int at = days.first - lines->month.first; at <= days.last - lines->month.first; at++) {
        for (int part = 0; part < BILLING_PARTS; part++)
            sum[part] += stretch_billing(own->stretch, part, at);
        for (int part = PAID; part < STRETCH_PARTS; part++)
            sum[part] += prepaid_part(own, part, at, stretch_billing(own->stretch, CHARGED, at));
    }
}

/* Adds a part of a whole month's line to each day of the month. */
static void spread_over_days(const StretchLines *own, Money money, Money days[MOST_MONTH_DAYS])
{
    Amount before = 0;
    for (int at = 0; at < MOST_MONTH_DAYS; at++) {
        Amount after = before + stretch_billing(own->stretch, CHARGED, at);
        days[at] += money_between(money, before, after, own->billing[CHARGED]);
        before = after;
    }
}

/* `seen` is how much of each day's money the lab's earlier lines had, so that they all add up to
 * what was drawn. */
static void take_off_prepaid(StretchLines *own, Money seen[MOST_MONTH_DAYS])
{
    own->unsubsidised = g_new(Money, own->dues->len);
    for (unsigned i = 0; i < own->dues->len; i++) {
        Due *due = &g_array_index(own->dues, Due, i);
        Money daily[MOST_MONTH_DAYS] = {0}, paid = 0;
        spread_over_days(own, due->net, daily);
        for (int at = 0; at < MOST_MONTH_DAYS; at++) {
            const LabDay *day = &own->prepaid[at];
            paid += money_between(day_prepaid_money(day), seen[at], seen[at] + daily[at],
                                  day->used[IN_MONEY]);
            seen[at] += daily[at];
        }
        own->unsubsidised[i] = money_between(due->less[LESS_SUBSIDY], 0,
                                             own->billing[PAID_IN_HOURS], own->billing[CHARGED]);
        due->less[LESS_SUBSIDY] -= own->unsubsidised[i];
        due->less[LESS_PREPAID] = paid + own->unsubsidised[i];
        due->net -= paid;
    }
}

/* Where a piece of usage lies in its stretch, on the scale of each part. */
typedef struct {
    const Amount *from, *size, *total;
} Piece;

static Money share_by(const Piece *piece, int part, Money money)
{
    return money_between(money, piece->from[part], piece->from[part] + piece->size[part],
                         piece->total[part]);
}

/* By the billing that is charged, less one of its prepaid parts. */
static Money share_by_rest(const Piece *piece, int part, Money money)
{
    Amount from = piece->from[CHARGED] - piece->from[part];
    return money_between(money, from, from + piece->size[CHARGED] - piece->size[part],
                         piece->total[CHARGED] - piece->total[part]);
}

static Due share_of_line(const Piece *piece, const StretchLines *own, unsigned fund)
{
    const Due *line = &g_array_index(own->dues, Due, fund);
    Money unsubsidised = own->prepaid ? own->unsubsidised[fund] : 0;
    Due due = {.net = share_by_rest(piece, PAID, line->net)};
    for (int step = 0; step < RUN_DEDUCTIONS; step++)
        due.less[step] = share_by(piece, step, line->less[step]);
    due.less[LESS_SUBSIDY] = share_by_rest(piece, PAID_IN_HOURS, line->less[LESS_SUBSIDY]);
    due.less[LESS_PREPAID] = share_by(piece, PAID, line->less[LESS_PREPAID] - unsubsidised) +
                             share_by(piece, PAID_IN_HOURS, unsubsidised);
    due.list = due.net + due_deducted(&due);
    return due;
}

static Amount billing_of(const Amount parts[BILLING_PARTS])
{
    Amount billing = 0;
    for (int part = 0; part < BILLING_PARTS; part++)
        billing += parts[part];
    return billing;
}

static void keep_asked_part(const UsageLines *lines, StretchLines *own)
{
    Amount before[STRETCH_PARTS], asked[STRETCH_PARTS];
    sum_days(lines, own, (Period){lines->month.first, lines->days.first - 1}, before);
    sum_days(lines, own, lines->days, asked);
    Piece piece = {before, asked, own->billing};
    g_autoptr(GArray) of_funds =
        due_split(&(Due){.billing = billing_of(asked)}, own->stretch->terms.funds);
    for (unsigned i = 0; i < own->dues->len; i++) {
        Due *due = &g_array_index(own->dues, Due, i);
        *due = share_of_line(&piece, own, i);
        due->billing = g_array_index(of_funds, Due, i).billing;
        if (own->prepaid)
            own->unsubsidised[i] = share_by(&piece, PAID_IN_HOURS, own->unsubsidised[i]);
    }
    memcpy(own->billing, asked, sizeof asked);
}

static bool charge_stretch(UsageLines *lines, const Stretch *stretch, Money seen[MOST_MONTH_DAYS],
                           GError **error)
{
    const Terms *terms = &stretch->terms;
    StretchLines *own = &g_array_index(lines->stretches, StretchLines, stretch->index);
    *own = (StretchLines){stretch, .prepaid = prepaid_days(lines, stretch->lab)};
    sum_days(lines, own, stretch->days, own->billing);
    own->dues = terms_charge(terms, own->billing, lines->bill->decimals, error);
    if (!own->dues)
        return false;
    if (own->prepaid)
        take_off_prepaid(own, seen);
    if (!period_equals(lines->days, lines->month))
        keep_asked_part(lines, own);
    for (unsigned i = 0; i < own->dues->len; i++) {
        const FundPart *part = &g_array_index(terms->funds, FundPart, i);
        bill_add_for_lab(lines->bill, lines->site,
                         (BillLine){.kind = LINE_USAGE,
                                    .month = lines->month.first,
                                    .days = period_overlap(stretch->days, lines->days),
                                    .fund = part->fund,
                                    .origin = stretch->lab->account,
                                    .price = terms->price.millionths,
                                    .price_name = terms->price.name,
                                    .subsidy = part->subsidy_name,
                                    .payer = part->payer,
                                    .due = g_array_index(own->dues, Due, i)});
    }
    return true;
}

static bool charge_stretches(UsageLines *lines, const GPtrArray *stretches, GError **error)
{
    g_array_set_size(lines->stretches, stretches->len);
    const Lab *lab = NULL;
    Money seen[MOST_MONTH_DAYS];
    for (unsigned i = 0; i < stretches->len; i++) {
        const Stretch *stretch = stretches->pdata[i];
        if (!lab || stretch->lab != lab)
            memset(seen, 0, sizeof seen);
        lab = stretch->lab;
        if (!charge_stretch(lines, stretch, seen, error))
            return false;
    }
    bill_tidy(lines->bill);
    return true;
}

UsageLines *usage_lines_new(UsageSums *sums, Period days, const MonthUse *prepaid, GError **error)
{
    if (!usage_sums_finish(sums, error))
        return NULL;
    const Site *site = charger_books(usage_sums_charger(sums))->site;
    g_autoptr(UsageLines) lines = g_new(UsageLines, 1);
    *lines = (UsageLines){.site = site,
                          .days = days,
                          .month = period_month(days.first, 0),
                          .prepaid = prepaid,
                          .stretches = g_array_new(false, true, sizeof(StretchLines)),
                          .bill = bill_new(days),
                          .shares = g_array_new(false, false, sizeof(Due))};
    g_array_set_clear_func(lines->stretches, stretch_lines_clear);
    if (finance_price_on(&site->finance, days.last) != NO_PRICE)
        bill_use_currency(lines->bill, site->finance.currency, site->finance.currency_decimals,
                          NULL);
    return charge_stretches(lines, usage_sums_stretches(sums), error) ? g_steal_pointer(&lines)
                                                                      : NULL;
}

const Bill *usage_lines_bill(const UsageLines *lines)
{
    return lines->bill;
}

bool bill_add_usage(Bill *bill, UsageSums *sums, Period days, const MonthUse *prepaid,
                    GError **error)
{
    g_autoptr(UsageLines) lines = usage_lines_new(sums, days, prepaid, error);
    return lines && bill_add_all(bill, lines->bill, error);
}

static void add_stretch_by_day(const StretchLines *own, LabMonth *lab)
{
    Money money[MOST_MONTH_DAYS] = {0};
    for (unsigned i = 0; i < own->dues->len; i++) {
        const Due *due = &g_array_index(own->dues, Due, i);
        spread_over_days(own, due->net, money);
        lab->billing += due->billing;
    }
    /* Hours in a free partition or QOS would not be charged. */
    const ListPrice *price = &own->stretch->terms.price;
    bool free = *price->name && price->millionths == 0;
    for (int at = 0; at < MOST_MONTH_DAYS; at++) {
        lab->used[at][IN_HOURS] += free ? 0 : stretch_billing(own->stretch, CHARGED, at);
        lab->used[at][IN_MONEY] += money[at];
    }
}

bool month_use_add_usage(MonthUse *use, UsageSums *sums, GError **error)
{
    g_autoptr(UsageLines) lines = usage_lines_new(sums, use->month, NULL, error);
    for (unsigned i = 0; lines && i < lines->stretches->len; i++) {
        const StretchLines *own = &g_array_index(lines->stretches, StretchLines, i);
        add_stretch_by_day(own, month_use_lab(use, own->stretch->lab->account));
    }
    return lines != NULL;
}

const Due *usage_lines_share(UsageLines *lines, const Stretch *stretch, Day day,
                             const Amount parts[BILLING_PARTS], StretchPlace *place)
{
    const StretchLines *own = &g_array_index(lines->stretches, StretchLines, stretch->index);
    Amount size[STRETCH_PARTS];
    memcpy(size, parts, BILLING_PARTS * sizeof *parts);
    for (int part = PAID, at = day - lines->month.first; part < STRETCH_PARTS; part++)
        size[part] = prepaid_part(own, part, at, place->same_day + parts[CHARGED]) -
                     prepaid_part(own, part, at, place->same_day);
    Piece piece = {place->before, size, own->billing};
    Amount billing = billing_of(parts), billing_left = billing;
    if (lines->shares->len < own->dues->len)
        g_array_set_size(lines->shares, own->dues->len);
    Due *shares = (Due *)lines->shares->data;
    for (unsigned i = 0; i < own->dues->len; i++) {
        int64_t millionths = g_array_index(stretch->terms.funds, FundPart, i).millionths;
        shares[i] = share_of_line(&piece, own, i);
        shares[i].billing = i + 1 == own->dues->len ? billing_left : billing * millionths / MILLION;
        billing_left -= shares[i].billing;
    }
    for (int part = 0; part < STRETCH_PARTS; part++)
        place->before[part] += size[part];
    place->same_day += parts[CHARGED];
    return shares;
}
