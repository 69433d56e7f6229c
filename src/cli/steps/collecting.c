/* collecting.c - runs and settings from the live cluster, for every command that collects. */
#include "cli/steps/collecting.h"

#include "cli/steps/ingesting.h"
#include "fairbill/base/file.h"
#include "fairbill/base/words.h"
#include "fairbill/collect/collect.h"
#include "fairbill/policy/deployment.h"
#include "fairbill/reconcile/check.h"

static void show_window(const char *what, Period window, unsigned number, unsigned count)
{
    cli_show_progress(
        words_of("asking sacct for %s %s (%u of %u)", what, period_name(window).text, number, count)
            .text);
}

/* Each note is of a change to the site's files. */
static void report_changes(Invocation *call, const GPtrArray *notes, bool quiet)
{
    for (unsigned i = 0; i < notes->len && !quiet; i++)
        cli_say(call, "%s", (const char *)notes->pdata[i]);
    if (notes->len > 0)
        cli_forget_site(call);
}

/* Of PriceRefusal; none for a policy that cannot be opened, which the reports will say. */
static GArray *obstacles_of(const Site *site)
{
    g_autoptr(Policy) policy = site_open_policy(site, NULL, NULL);
    return policy ? policy_obstacles(policy, DAY_LATEST)
                  : g_array_new(false, false, sizeof(PriceRefusal));
}

/* Otherwise new hardware would first be heard of when it holds up the month's statements. */
static void warn_of_new_obstacles(const GArray *before, const Site *site)
{
    g_autoptr(GArray) now = obstacles_of(site);
    for (unsigned i = 0; i < now->len; i++) {
        const PriceRefusal *obstacle = &g_array_index(now, PriceRefusal, i);
        bool known = false;
        for (unsigned j = 0; j < before->len; j++)
            known |= g_str_equal(g_array_index(before, PriceRefusal, j).cause, obstacle->cause);
        g_autoptr(GString) remedy = g_string_new(obstacle->remedy);
        g_string_replace(remedy, "\n", "\n  ", 0);
        if (!known)
            cli_warn("Slurm has changed, and the policy cannot price this: %s\n  %s",
                     obstacle->cause, remedy->str);
    }
}

static bool copy_settings(Invocation *call, const Site *site, const Slurm *slurm, bool quiet,
                          GError **error)
{
    const char *path = site_path(site, SITE_SETTINGS_FILE);
    bool had_conf = site->pricing.confs->len > 0;
    g_autofree char *settings = file_read_text(path, NULL);
    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
    bool ok = collect_copies(slurm, site, notes, error);
    if (!ok || !had_conf || notes->len == 0) {
        report_changes(call, notes, quiet);
        return ok;
    }
    /* What was added to the settings is a guess that sets prices, so even cron must tell of it. */
    g_autofree char *new_settings = file_read_text(path, NULL);
    g_autoptr(GArray) before = obstacles_of(site);
    report_changes(call, notes, quiet && g_strcmp0(settings, new_settings) == 0);
    site = cli_site(call, error);
    if (site)
        warn_of_new_obstacles(before, site);
    return site != NULL;
}

/* Billing does not depend on it, so its failure stops nothing. */
static void name_labs(Invocation *call, const Books *books, const Slurm *slurm, bool quiet)
{
    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GError) cause = NULL;
    if (!collect_lab_names(slurm, books->site, books->store, notes, &cause))
        cli_warn("labs.csv was not filled in: %s; to keep it by hand, leave 'labs' out of 'copies' "
                 "under [collect]",
                 cause->message);
    report_changes(call, notes, quiet);
}

static void report(const Collected *collected, bool quiet)
{
    if (!period_is_empty(collected->fetched)) {
        g_autofree char *name =
            g_strconcat("sacct for ", period_name(collected->fetched).text, NULL);
        cli_report_ingest(name, &collected->counts, quiet);
    }
    if (!period_is_empty(collected->purged))
        cli_warn("slurmdbd no longer keeps all the jobs of %s (PurgeJobAfter), so those days were "
                 "not collected; if they are missing, ingest an older dump",
                 period_name(collected->purged).text);
}

bool cli_collect(Invocation *call, const Period *period, bool quiet, GError **error)
{
    int64_t now = cli_now();
    const Site *site = cli_site(call, error);
    if (!site)
        return false;
    if (period && period->first > zone_day(site->zone, now))
        return fail(error, "%s has not begun, so there is nothing to collect",
                    period_name(*period).text);
    g_autoptr(Slurm) slurm = slurm_connect(site, now, error);
    Books *books =
        slurm && copy_settings(call, site, slurm, quiet, error) ? cli_books(call, error) : NULL;
    if (!books)
        return false;

    CollectRequest request = {period, !quiet && cli_on_terminal() ? show_window : NULL};
    Collected collected;
    bool ok = collect_runs(slurm, books->site, books->store, &request, &collected, error);
    g_autoptr(GError) unmeasured = NULL;
    if (ok)
        collect_use(slurm, books->site, books->store, &request, &collected, &unmeasured);
    if (request.on_window)
        cli_show_progress("");
    report(&collected, quiet);
    if (unmeasured)
        cli_warn("some runs were not measured, which does not affect billing: %s",
                 unmeasured->message);
    if (ok)
        name_labs(call, books, slurm, quiet);
    return ok;
}

bool cli_check_against_slurm(Invocation *call, Period period, bool quiet, GError **error)
{
    Books *books = cli_books(call, error);
    if (!books)
        return false;
    g_autoptr(GError) silence = NULL;
    g_autoptr(Sreport) sreport = collect_sreport(books->site, period, &silence);
    if (!sreport && !quiet)
        cli_say(call, "Not checked against sreport: %.*s", (int)strcspn(silence->message, "\n"),
                silence->message);
    if (!sreport || books_check_no_jobs_missing(books, sreport, error))
        return true;
    if (g_error_matches(*error, FAIRBILL_ERROR, ERROR_INCOMPLETE))
        error_add_advice(error,
                         "Slurm may hide jobs from this user (PrivateData), or have purged them. "
                         "Run this again as an operator, or ingest a dump that has them. If it is "
                         "sreport that is wrong, 'fairbill send' mails without this check.");
    return false;
}
