/* shares.c - fairbill shares: each lab's usage against its share, and its fairshare score. */
#include "cli/command.h"

#include "fairbill/report/shares_table.h"

static bool run_shares(Invocation *call, GError **error)
{
    Question question;
    if (!cli_question(call, &question, error))
        return false;
    g_autoptr(Coverage) coverage = books_coverage(question.books, question.period, error);
    g_autoptr(Standings) standings = NULL;
    g_autoptr(Scores) scores =
        coverage ? books_scores(question.books, coverage, question.policy, &standings, error)
                 : NULL;
    if (!scores)
        return false;

    g_autoptr(Table) table = shares_table(standings, scores, cli_format(call) == FORMAT_TABLE);
    g_autofree char *notes = shares_notes(standings, scores);
    cli_say_question(call, &question);
    cli_print_table(call, table);
    if (*notes)
        cli_say(call, "%s", notes);
    if (!standings->has_shares)
        cli_warn("the site has no shares, so this shows usage alone; save the output of "
                 "'sshare -a -m -P' as %s",
                 site_path(question.books->site, "shares.txt"));
    return cli_qualify_answer(call, &question, error);
}

const Command shares_command = {
    .name = "shares",
    .summary = "Show each lab's usage against its share, and its fairshare score",
    .traits = TAKES_PERIOD | TAKES_POLICY | TAKES_TABLE,
    .details =
        "Ratio is a lab's part of all usage over its share or, with allocations, hours used "
        "over hours granted. The score is an estimate of Slurm's own on the last covered "
        "day, by the weights and shares that Slurm ran, whatever the policy. For a lab that "
        "trails one on its share, the table says whether queue age could make up the "
        "difference; for a lab over its share, when it would be back on it with no new jobs.",
    .example = "fairbill shares --period 2026-10",
    .run = run_shares,
};
