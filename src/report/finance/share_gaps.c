/* share_gaps.c - where the shares that the ledger gives are not those that Slurm has. */
#include "report/finance/parts.h"

#include "report/draft.h"

#include <math.h>

enum { MOST_ROWS = 12 };

/* Shares this close, as a part of the larger, agree. */
static const double CLOSE = 0.05;

typedef struct {
    const LabWorth *lab;
    double by_ledger;
} Gap;

static double width_of(const Gap *gap)
{
    return fabs(gap->by_ledger - gap->lab->slurm_share);
}

static int by_falling_width(const void *left, const void *right)
{
    return (width_of(left) < width_of(right)) - (width_of(left) > width_of(right));
}

/* A ledger that leaves labs out speaks only for what its own labs hold in Slurm, unless statements
 * go by it. */
static double part_of_cluster(const ContributionValue *value)
{
    double held = 0, others = 0;
    for (const LabWorth *lab = value->labs; lab < value->labs + value->lab_count; lab++)
        *(lab->fraction > 0 ? &held : &others) += lab->slurm_share;
    return value->source != SHARES_CONTRIBUTIONS && others > 0 && held > 0 ? held : 1;
}

/* Of Gap, widest first. */
static GArray *list_gaps(const ContributionValue *value, double part, unsigned *contributors)
{
    GArray *gaps = g_array_new(false, false, sizeof(Gap));
    for (const LabWorth *lab = value->labs; lab < value->labs + value->lab_count; lab++) {
        Gap gap = {lab, lab->fraction * part};
        if (lab->worth.purchased_share == 0)
            continue;
        (*contributors)++;
        if (width_of(&gap) > CLOSE * MAX(gap.by_ledger, lab->slurm_share))
            g_array_append_val(gaps, gap);
    }
    g_array_sort(gaps, by_falling_width);
    return gaps;
}

static Table *gaps_table(const ContributionValue *value, const GArray *gaps)
{
    static const Column columns[] = {
        {"lab", "Lab", .type = COLUMN_TEXT},
        {"ledger", "Share by the ledger", COLUMN_PERCENT, .decimals = 2},
        {"slurm", "Share in Slurm", COLUMN_PERCENT, .decimals = 2},
        {"usage", "Of all usage", COLUMN_PERCENT, .decimals = 2},
        {"ratio", "Ratio in its statement", COLUMN_RATIO, .decimals = 2},
    };
    bool by_share = value->source != SHARES_ALLOCATIONS;
    Table *table = table_new(columns, G_N_ELEMENTS(columns) - !by_share);
    for (unsigned i = 0; i < MIN(gaps->len, MOST_ROWS); i++) {
        const Gap *gap = &g_array_index(gaps, Gap, i);
        double share = value->source == SHARES_TREE ? gap->lab->slurm_share : gap->by_ledger;
        table_add_text(table, gap->lab->lab->account);
        table_add_number(table, 100 * gap->by_ledger);
        table_add_number(table, 100 * gap->lab->slurm_share);
        table_add_number(table, 100 * gap->lab->usage_fraction);
        if (by_share)
            table_add_number(table, share > 0 ? gap->lab->usage_fraction / share : NAN);
    }
    return table;
}

static void say_gaps(const ContributionValue *value, const GArray *gaps, unsigned contributors,
                     Draft *draft)
{
    static const char *const statements[] = {[SHARES_TREE] = "Slurm's shares",
                                             [SHARES_CONTRIBUTIONS] = "the ledger's shares",
                                             [SHARES_ALLOCATIONS] = "allocations"};
    const Gap *widest = &g_array_index(gaps, Gap, 0);
    say(draft->lead, "Slurm's shares differ from the ledger's for %u of %s.", gaps->len,
        words_count(contributors, "contributor", "contributors").text);
    say(draft->rest,
        "The ledger would give %s %s of the cluster, and Slurm gives it %s. Statements measure "
        "usage against %s. 'fairbill contributions --format slurm' prints the lines that would "
        "give Slurm the ledger's.",
        widest->lab->lab->account, words_percent(widest->by_ledger).text,
        words_percent(widest->lab->slurm_share).text, statements[value->source]);
}

void finance_add_share_gaps(const Finance *finance)
{
    const ContributionValue *value = finance->figures->value;
    Document *document = finance->report->document;
    double part = part_of_cluster(value);
    unsigned contributors = 0;
    g_autoptr(GArray) gaps = list_gaps(value, part, &contributors);
    /* A lone lab in a partial ledger has no other to be measured against. */
    if (!value->has_tree || contributors < (part < 1 ? 2 : 1))
        return;
    g_auto(Draft) draft = draft_new();
    if (gaps->len > 0)
        say_gaps(value, gaps, contributors, &draft);
    else
        say(draft.lead, "Slurm's shares agree with the ledger's.");
    if (part < 1)
        say(draft.rest,
            "The ledger gives other labs no share, so here it divides only the %s that "
            "its own labs hold in Slurm.",
            words_percent(part).text);
    document_add_paragraph(document, draft_remark(&draft));
    if (gaps->len > 0)
        document_add_table(document,
                           gaps->len > MOST_ROWS
                               ? words_of("Shares that differ: the %d widest gaps", MOST_ROWS).text
                               : "Shares that differ",
                           gaps_table(value, gaps));
}
