/* contributions.c - `fairbill contributions`: the ledger as shares, and their value. */
#include "cli/command.h"
#include "fairbill/base/words.h"
#include "fairbill/finance/finance.h"
#include "fairbill/report/payback.h"
#include "fairbill/report/value_tables.h"
#include "fairbill/shares/sacctmgr.h"

#include <stdio.h>

static const char *const keys[] = {[ROWS_LAB] = "lab", [ROWS_PURCHASE] = "purchase", NULL};
enum { VIEW_WORTH = VIEW_COUNT }; /* from the bill, where the others are from shares */
static const char *const views[] = {
    [VIEW_SHARES] = "shares", [VIEW_USE] = "use",
    [VIEW_COST] = "cost",     [VIEW_WEIGHTS] = "weights",
    [VIEW_NODES] = "nodes",   [VIEW_EXPIRING] = "expiring",
    [VIEW_WORTH] = "worth",   NULL,
};

static double final_share(const ContributionValue *value, const LabWorth *lab)
{
    return lab->current ? value->base_share + lab->worth.final_share : 0;
}

/* The newest tree, since the lines change Slurm as it is now. Where the site has none, the labs are
 * taken to have one parent, which is safe only if each of them gets a line. */
static AssocTree *read_slurm_tree(const Site *site, const ContributionValue *value, GError **error)
{
    const DatedFile *file = dated_file_on(site_shares(site, NULL)->trees, DAY_LATEST);
    if (file)
        return assoc_tree_read(file->path, site->cluster, error);
    g_autofree const char **accounts = g_new(const char *, value->lab_count);
    g_autofree double *shares = g_new(double, value->lab_count);
    size_t count = 0;
    for (const LabWorth *lab = value->labs; lab < value->labs + value->lab_count; lab++) {
        if (!lab->current)
            continue;
        accounts[count] = lab->lab->account;
        shares[count] = final_share(value, lab);
        if (shares[count++] == 0)
            return fail_null(error,
                             "the ledger gives %s no share, and the site has no shares.txt to say "
                             "what it has in Slurm. Set base_share under [shares], or save the "
                             "output of 'sshare -a -P' as %s",
                             lab->lab->account, site_path(site, "shares.txt"));
    }
    return assoc_tree_flat(accounts, shares, count);
}

static void warn_of_labs(const char *words, const GPtrArray *labs)
{
    g_autofree char *list = words_list((const char *const *)labs->pdata, labs->len, 5);
    if (labs->len > 0)
        cli_warn("%s: %s", words, list);
}

static bool print_sacctmgr(const Site *site, const ContributionValue *value, GError **error)
{
    g_autoptr(AssocTree) tree = read_slurm_tree(site, value, error);
    if (!tree)
        return false;
    g_autofree double *shares = g_new0(double, tree->count);
    g_autoptr(GPtrArray) unearned = g_ptr_array_new(), absent = g_ptr_array_new();
    for (const LabWorth *lab = value->labs; lab < value->labs + value->lab_count; lab++) {
        int row = assoc_tree_account(tree, lab->lab->account);
        double share = final_share(value, lab);
        if (row > 0 && share > 0)
            shares[row] = share;
        else if (row > 0 || (row == ASSOC_NONE && share > 0))
            g_ptr_array_add(row > 0 ? unearned : absent, (char *)lab->lab->account);
    }
    g_autofree char *lines = sacctmgr_share_lines(tree, shares, site->cluster, error);
    if (!lines)
        return false;
    printf("# Shares on %s. Slurm weighs a share only against those with the same parent,\n"
           "# so %s.\n%s",
           day_words(value->period.last).text,
           site_shares(site, NULL)->trees->len
               ? "these are fitted to the site's newest tree of shares"
               : "these labs belong under one",
           lines);
    warn_of_labs("the ledger's labs divide only what they hold now, as base_share is 0. These have "
                 "no hardware in service, and keep their part of the cluster",
                 unearned);
    warn_of_labs("these labs are not in the site's newest tree of shares, and get no line", absent);
    return true;
}

static void print_view(Invocation *call, const Question *question, const ContributionValue *value,
                       ValueView view, ValueRows rows)
{
    g_autoptr(Table) table =
        value_table(value, view, rows, question->books->site->finance.currency);
    g_autofree char *note = value_view_note(value, view);
    cli_say(call, "Contributions in %s, under %s\n", period_words(value->period).text,
            policy_name(question->policy));
    cli_print_table(call, table);
    cli_say(call, "\n%s", note);
    if (!cli_flag(call, "show"))
        cli_say(call,
                "See also --show worth, use, cost, weights, nodes or expiring, and --format slurm "
                "for sacctmgr lines.");
}

static bool print_worth(Invocation *call, const Question *question, GError **error)
{
    Books *books = question->books;
    const Ledger *ledger =
        site_check_ledger(books->site, error) ? books_ledger(books, error) : NULL;
    g_autoptr(Coverage) coverage = ledger ? books_coverage(books, question->period, error) : NULL;
    g_autoptr(Bill) bill =
        coverage ? books_bill(books, question->period, cli_value(call, "policy"), error) : NULL;
    if (!bill)
        return false;
    g_autoptr(Payback) payback = payback_new(books->site, ledger, coverage, bill);
    g_autoptr(Table) table = payback_table(payback);
    g_autofree char *note = payback_note(payback);
    cli_say(call, "Contributions in %s%s\n", period_words(question->period).text,
            bill->what_if ? ", as a what-if" : "");
    cli_print_table(call, table);
    cli_say(call, "\n%s%s", note, payback->saves_charges ? "" : "\nSee --show cost.");
    return cli_warn_of_coverage(books, coverage, error);
}

static bool run(Invocation *call, GError **error)
{
    unsigned rows, view;
    Question question;
    if (!cli_choice(call, "by", keys, &rows, error) ||
        !cli_choice(call, "show", views, &view, error) || !cli_question(call, &question, error))
        return false;
    if (g_strcmp0(cli_value(call, "format"), "slurm") == 0)
        view = VIEW_SHARES;
    if (view == VIEW_WORTH)
        return rows == ROWS_LAB
                   ? print_worth(call, &question, error)
                   : fail_as(error, ERROR_USAGE, "--show worth is by lab, as bills are");
    g_autoptr(Coverage) coverage = books_coverage(question.books, question.period, error);
    g_autoptr(ContributionValue) value =
        coverage
            ? books_value(question.books, coverage, question.policy, value_view_parts(view), error)
            : NULL;
    if (!value)
        return false;
    if (g_strcmp0(cli_value(call, "format"), "slurm") == 0)
        return print_sacctmgr(question.books->site, value, error);
    print_view(call, &question, value, view, rows);
    return cli_qualify_answer(call, &question, error);
}

const Command contributions_command = {
    .name = "contributions",
    .summary = "Turn hardware purchases into shares, and show what their buyers got",
    .traits = TAKES_PERIOD | TAKES_POLICY | TAKES_TABLE,
    .extra_format = "slurm",
    .options =
        (const Option[]){
            {"by", "KEY", "lab (the default) or purchase"},
            {"show", "VIEW", "shares (the default), worth, use, cost, weights, nodes or expiring"},
            {0},
        },
    .details = "Reads the site's contributions.csv. A lab's share is the base share plus count x "
               "weight for all that it has in service, pro-rated by day. --show worth sets the "
               "hardware's cost against the charges that it saved. --format slurm prints "
               "the sacctmgr lines that would set the shares of the period's last day, leaving "
               "labs that the ledger gives no share with the part that they have; fairbill "
               "never runs them.",
    .example = "fairbill contributions --period 2026-10 --by purchase\n"
               "fairbill contributions --period 2026 --show worth",
    .run = run,
};
