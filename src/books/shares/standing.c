/* standing.c - each lab's usage against its share. */
#include "books/shares/accounts.h"
#include "fairbill/slurm/assoc.h"

#include <math.h>
#include <stdlib.h>

static int compare_accounts(const void *a, const void *b)
{
    return strcmp(((const LabStanding *)a)->lab->account, ((const LabStanding *)b)->lab->account);
}

/* The walk is bounded, since a renamed lab can end up as its own ancestor. */
static const char *lab_above(const AccountShares *account, unsigned most_steps)
{
    const AccountShares *above = account->parent;
    while (above && (above == account || !account_is_lab(above)))
        above = most_steps-- > 0 ? above->parent : NULL;
    return above ? above->lab->account : NULL;
}

static void list_labs(Standings *standings, const Accounts *accounts)
{
    const GPtrArray *all = accounts->all;
    standings->labs = g_new0(LabStanding, all->len + 1);
    for (unsigned i = 0; i < all->len; i++) {
        AccountShares *account = all->pdata[i];
        if (!account_is_lab(account))
            continue;
        LabStanding *lab = &standings->labs[standings->count++];
        *lab = (LabStanding){
            .lab = account->lab,
            .parent = lab_above(account, all->len),
            .usage = account->usage,
            .left_out = site_leaves_out(accounts->books->site, account->lab->account),
            .granted = amount_of_hours(round(account->granted * MILLION) / MILLION),
            .daily_share = standings->has_shares ? g_steal_pointer(&account->daily_share) : NULL,
            .daily_grant = g_steal_pointer(&account->daily_grant),
        };
        usage_add(&standings->sum, &lab->usage);
        standings->shared += lab->left_out ? 0 : lab->usage.billing;
        standings->granted += lab->left_out ? 0 : lab->granted;
    }
    qsort(standings->labs, standings->count, sizeof *standings->labs, compare_accounts);
}

/* Usage is known only on the days that dumps cover, so it is judged by the share of those. */
static double mean_share(const Daily *daily, const Coverage *coverage)
{
    int days = period_days(coverage->period), covered = days - coverage->missing_days;
    double sum = 0;
    for (int day = 0; day < days; day++)
        if (coverage->covered[day] || covered == 0)
            sum += daily_value(daily, coverage->period.first + day);
    return sum / (covered > 0 ? covered : days);
}

static void weigh(LabStanding *lab, const Standings *standings, const Coverage *coverage)
{
    lab->share = lab->daily_share ? mean_share(lab->daily_share, coverage) : NAN;
    lab->ratio = NAN;
    if (lab->left_out)
        return;
    lab->usage_fraction = fraction_of(lab->usage.billing, standings->shared);
    if (lab->granted > 0)
        lab->ratio = fraction_of(lab->usage.billing, lab->granted);
    else if (!standings->has_allocations && lab->share > 0)
        lab->ratio = lab->usage_fraction / lab->share;
}

Standings *books_standings(Books *books, const Coverage *coverage, Policy *policy,
                           const ShareSettings *shares, const GArray *usage, GError **error)
{
    g_autoptr(Accounts) accounts = accounts_new(books, coverage->period);
    for (unsigned i = 0; i < usage->len; i++) {
        const NamedUsage *lab = &g_array_index(usage, NamedUsage, i);
        AccountShares *account = accounts_get(accounts, lab->name);
        account->ran = true;
        usage_add(&account->usage, &lab->usage);
    }
    if (!shares)
        shares = site_shares(books->site, policy_name(policy));
    if (!accounts_add_shares(accounts, policy, shares, error))
        return NULL;

    Standings *standings = g_new(Standings, 1);
    *standings = (Standings){
        .period = accounts->period,
        .shares = shares,
        .has_shares = shares->source != SHARES_TREE || shares->trees->len > 0,
        .has_allocations = shares->source == SHARES_ALLOCATIONS,
        .by_account = g_hash_table_new(account_hash, account_equal),
    };
    list_labs(standings, accounts);
    for (LabStanding *lab = standings->labs; lab < standings->labs + standings->count; lab++) {
        weigh(lab, standings, coverage);
        g_hash_table_insert(standings->by_account, (char *)lab->lab->account, lab);
    }
    return standings;
}

void standings_free(Standings *standings)
{
    for (size_t i = 0; i < standings->count; i++) {
        daily_free(standings->labs[i].daily_share);
        daily_free(standings->labs[i].daily_grant);
    }
    g_free(standings->labs);
    g_hash_table_unref(standings->by_account);
    g_free(standings);
}

const LabStanding *standings_find(const Standings *standings, const char *account)
{
    return g_hash_table_lookup(standings->by_account, account);
}
