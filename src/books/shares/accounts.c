/* accounts.c - the accounts of a period, with their daily shares from any of the three sources. */
#include "books/shares/accounts.h"

#include "books/shares/trees.h"
#include "fairbill/base/dated.h"
#include "fairbill/books/contributions.h"
#include "fairbill/books/known_labs.h"
#include "fairbill/shares/allocations.h"

#include <math.h>

static const char ALLOCATIONS_FILE[] = "allocations.csv";

static void account_free(void *data)
{
    AccountShares *account = data;
    daily_free(account->daily_share);
    daily_free(account->daily_grant);
    g_free(account);
}

Accounts *accounts_new(Books *books, Period period)
{
    Accounts *accounts = g_new(Accounts, 1);
    *accounts = (Accounts){books, period, g_ptr_array_new_with_free_func(account_free),
                           g_hash_table_new(account_hash, account_equal)};
    const GPtrArray *labs = books->site->labs;
    for (unsigned i = 0; i < labs->len; i++)
        accounts_get(accounts, ((const Lab *)labs->pdata[i])->account)->listed = true;
    return accounts;
}

void accounts_free(Accounts *accounts)
{
    g_hash_table_unref(accounts->by_name);
    g_ptr_array_unref(accounts->all);
    g_free(accounts);
}

static AccountShares *account_of(Accounts *accounts, const Lab *lab)
{
    AccountShares *account = g_hash_table_lookup(accounts->by_name, lab->account);
    if (!account) {
        account = g_new(AccountShares, 1);
        *account = (AccountShares){.lab = lab, .daily_share = daily_new(0)};
        g_hash_table_insert(accounts->by_name, (char *)lab->account, account);
        g_ptr_array_add(accounts->all, account);
    }
    return account;
}

AccountShares *accounts_get(Accounts *accounts, const char *name)
{
    return account_of(accounts, site_lab(accounts->books->site, name));
}

bool account_is_lab(const AccountShares *account)
{
    return account->ran || account->holds_own || (account->listed && !account->in_tree);
}

/* Makes what is pending each account's share from this day on. */
static void set_shares(Accounts *accounts, Day day)
{
    for (unsigned i = 0; i < accounts->all->len; i++) {
        AccountShares *account = accounts->all->pdata[i];
        daily_set(account->daily_share, day, account->pending);
        account->pending = 0;
    }
}

static void add_tree(Accounts *accounts, const TreeShares *tree, bool gives_shares)
{
    for (const TreeAccount *row = tree->accounts; row < tree->accounts + tree->count; row++) {
        AccountShares *account = account_of(accounts, row->lab);
        account->in_tree = true;
        account->holds_own |= row->is_lab;
        account->parent = row->parent ? account_of(accounts, row->parent) : NULL;
        account->pending += gives_shares ? row->share : 0;
    }
}

static GPtrArray *labs_without_a_row(const Accounts *accounts)
{
    GPtrArray *labs = g_ptr_array_new();
    for (unsigned i = 0; i < accounts->all->len; i++) {
        const AccountShares *account = accounts->all->pdata[i];
        if (account->ran && !account->in_tree)
            g_ptr_array_add(labs, (char *)account->lab->account);
    }
    strings_sort(labs);
    g_ptr_array_add(labs, NULL);
    return labs;
}

/* A lab that nothing else knows may be new, unless one a slip away ran and has no row. */
static bool check_spelling(Accounts *accounts, const TreeShares *tree, const char *path,
                           GError **error)
{
    g_autoptr(GPtrArray) rowless = labs_without_a_row(accounts);
    for (size_t i = 0; rowless->pdata[0] && i < tree->count; i++) {
        const AccountShares *account = account_of(accounts, tree->accounts[i].lab);
        if (!tree->accounts[i].is_lab || account->ran || account->listed)
            continue;
        const char *lab = account->lab->account;
        const char *near = lab_mistyped_as(lab, (const char *const *)rowless->pdata);
        bool has_run = false;
        if (near && !store_has_lab(accounts->books->store, lab, &has_run, error))
            return false;
        if (near && !has_run)
            return fail_at(error, path, 0,
                           "the lab '%s' is not in labs.csv or any dump; did you mean '%s'? "
                           "That one ran, and has no row. If '%s' is a new lab, add it to labs.csv",
                           lab, near, lab);
    }
    return true;
}

/* Where shares come from elsewhere, the trees still say which accounts are labs, and whose. */
static bool add_trees(Accounts *accounts, const ShareSettings *shares, GError **error)
{
    for (unsigned i = 0; i < shares->trees->len; i++) {
        Period days = period_overlap(dated_days(shares->trees, i), accounts->period);
        if (period_is_empty(days))
            continue;
        const char *path = g_array_index(shares->trees, DatedFile, i).path;
        const TreeShares *tree = books_tree_shares(accounts->books, path, error);
        if (!tree)
            return false;
        add_tree(accounts, tree, shares->source == SHARES_TREE);
        set_shares(accounts, days.first);
        if (tree->from_csv && !check_spelling(accounts, tree, path, error))
            return false;
    }
    return true;
}

static void add_contributed_days(Accounts *accounts, GHashTable *shares, Period days)
{
    GHashTableIter each;
    void *name, *daily;
    for (g_hash_table_iter_init(&each, shares); g_hash_table_iter_next(&each, &name, &daily);) {
        AccountShares *account = accounts_get(accounts, name);
        for (Day day = days.first; day <= days.last; day++) {
            double share = ((const double *)daily)[day - days.first];
            daily_set(account->daily_share, day, share);
            account->holds_own |= share > 0;
        }
    }
}

/* A month at a time, since each lab then has a figure for every day. */
static bool add_contributions(Accounts *accounts, Policy *policy, double base_share, GError **error)
{
    const Ledger *ledger = books_ledger(accounts->books, error);
    if (!ledger)
        return false;
    for (size_t i = 0; i < ledger->count; i++)
        if (periods_meet(ledger->purchases[i].service, accounts->period))
            accounts_get(accounts, ledger->purchases[i].lab)->holds_own = true;
    g_autoptr(GPtrArray) labs = g_ptr_array_new();
    for (unsigned i = 0; i < accounts->all->len; i++)
        if (account_is_lab(accounts->all->pdata[i]))
            g_ptr_array_add(labs,
                            (char *)((const AccountShares *)accounts->all->pdata[i])->lab->account);
    g_ptr_array_add(labs, NULL);

    for (Period days = first_month_of(accounts->period); !period_is_empty(days);
         days = next_month_of(accounts->period, days)) {
        g_autoptr(GHashTable) shares = books_contributed_shares(
            accounts->books, days, policy, base_share, (const char *const *)labs->pdata, error);
        if (!shares)
            return false;
        add_contributed_days(accounts, shares, days);
    }
    return true;
}

/* The billing hours that the cluster can deliver in a day's month; NAN where that is not known. */
static double monthly_capacity(Policy *policy, double stated, Day day)
{
    int64_t seconds = (int64_t)period_days(period_month(day, 0)) * SECONDS_PER_DAY;
    double hours =
        stated > 0 ? stated : amount_hours(amount_of(policy_capacity(policy, day), seconds));
    return hours > 0 ? hours : NAN;
}

/* Turns each account's `pending`, its hours a month, into the day's grant and share. */
static void set_grants(Accounts *accounts, Day day, double capacity)
{
    int month_days = period_days(period_month(day, 0));
    for (unsigned i = 0; i < accounts->all->len; i++) {
        AccountShares *account = accounts->all->pdata[i];
        daily_set(account->daily_grant, day, account->pending / month_days);
        account->granted += account->pending / month_days;
        account->pending = account->pending > 0 ? account->pending / capacity : 0;
    }
    set_shares(accounts, day);
}

static bool add_allocations(Accounts *accounts, Policy *policy, double capacity, GError **error)
{
    const char *path = site_path(accounts->books->site, ALLOCATIONS_FILE);
    g_autoptr(GArray) allocations = allocations_read(path, error);
    g_autoptr(GHashTable) known = allocations ? known_labs_new(accounts->books->site, error) : NULL;
    if (!known)
        return false;
    const Allocation *rows = (const Allocation *)allocations->data;
    g_autofree AccountShares **holders = g_new(AccountShares *, allocations->len);
    for (unsigned i = 0; i < allocations->len; i++) {
        if (!known_lab(known, accounts->books, rows[i].lab, error))
            return fail_in(error, path, rows[i].line);
        holders[i] = accounts_get(accounts, rows[i].lab);
        holders[i]->holds_own |= periods_meet(rows[i].period, accounts->period);
    }
    for (unsigned i = 0; i < accounts->all->len; i++)
        ((AccountShares *)accounts->all->pdata[i])->daily_grant = daily_new(0);
    for (Day day = accounts->period.first; day <= accounts->period.last; day++) {
        for (unsigned i = 0; i < allocations->len; i++)
            holders[i]->pending += period_holds(rows[i].period, day) ? rows[i].hours : 0;
        set_grants(accounts, day, monthly_capacity(policy, capacity, day));
    }
    return true;
}

/* An account may be named before its first job, unless one that ran is a slip away. */
static bool check_left_out(const Accounts *accounts, GError **error)
{
    const Site *site = accounts->books->site;
    for (const char *const *name = site_left_out(site); *name; name++) {
        if (g_hash_table_contains(accounts->by_name, site_lab(site, *name)->account))
            continue;
        g_autofree const char **known =
            (const char **)g_hash_table_get_keys_as_array(accounts->by_name, NULL);
        const char *near = lab_mistyped_as(*name, known);
        bool has_run = false;
        if (near && !store_has_lab(accounts->books->store, *name, &has_run, error))
            return false;
        if (near && !has_run)
            return fail_at(error, site_path(site, SITE_SETTINGS_FILE), 0,
                           "leave_out names '%s', which is not in labs.csv, the shares or any "
                           "dump; did you mean '%s'?",
                           *name, near);
    }
    return true;
}

/* A left-out account's share is dropped with its usage, or the other labs would seem over theirs.
 */
static void share_out_what_is_left_out(Accounts *accounts)
{
    const Site *site = accounts->books->site;
    Period period = accounts->period;
    g_autofree double *out = NULL;
    for (unsigned i = 0; i < accounts->all->len; i++) {
        const AccountShares *account = accounts->all->pdata[i];
        if (!site_leaves_out(site, account->lab->account))
            continue;
        out = out ? out : g_new0(double, period_days(period));
        for (Day day = period.first; day <= period.last; day++)
            out[day - period.first] += daily_value(account->daily_share, day);
    }
    for (unsigned i = 0; out && i < accounts->all->len; i++) {
        AccountShares *account = accounts->all->pdata[i];
        Daily *before = account->daily_share;
        account->daily_share = daily_new(0);
        bool shares = !site_leaves_out(site, account->lab->account);
        for (Day day = period.first; shares && day <= period.last; day++) {
            double rest = 1 - out[day - period.first];
            daily_set(account->daily_share, day, rest > 0 ? daily_value(before, day) / rest : 0);
        }
        daily_free(before);
    }
}

bool accounts_add_shares(Accounts *accounts, Policy *policy, const ShareSettings *shares,
                         GError **error)
{
    if (!add_trees(accounts, shares, error) || !check_left_out(accounts, error))
        return false;
    if (shares->source == SHARES_ALLOCATIONS)
        return add_allocations(accounts, policy, shares->capacity_hours, error);
    if (shares->source == SHARES_CONTRIBUTIONS &&
        !add_contributions(accounts, policy, shares->base_share, error))
        return false;
    share_out_what_is_left_out(accounts);
    return true;
}
