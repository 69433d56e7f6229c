/* invocation.c - the clock, site, books and policies of a running command. */
#include "cli/invocation.h"

#include <pwd.h>
#include <sys/stat.h>
#include <unistd.h>

#include "fairbill/ingest/ingest.h"

void cli_forget_site(Invocation *call)
{
    g_ptr_array_set_size(call->policies, 0);
    g_clear_pointer(&call->books, books_free);
    g_clear_pointer(&call->site, site_free);
}

void invocation_free(Invocation *call)
{
    cli_forget_site(call);
    totals_free(call->fallbacks);
    g_ptr_array_unref(call->policies);
    g_ptr_array_unref(call->arguments);
    g_hash_table_unref(call->values);
    g_free(call);
}

int64_t cli_now(void)
{
    const char *fixed = g_getenv("SOURCE_DATE_EPOCH");
    int64_t now = g_get_real_time() / G_USEC_PER_SEC;
    if (fixed)
        integer_parse(fixed, 0, (int64_t)DAY_LATEST * SECONDS_PER_DAY, &now, NULL);
    return now;
}

static const char *named_site_folder(const Invocation *call)
{
    const char *folder = cli_value(call, "site");
    if (!folder)
        folder = g_getenv("FAIRBILL_SITE");
    return folder && *folder ? folder : NULL;
}

const char *cli_site_folder(const Invocation *call)
{
    const char *folder = named_site_folder(call);
    return folder ? folder : ".";
}

/* What root wrote would be private to root, and the owner's next run from cron would fail. */
static bool check_not_root(const Invocation *call, GError **error)
{
    g_autofree char *settings = g_build_filename(cli_site_folder(call), SITE_SETTINGS_FILE, NULL);
    struct stat status;
    if (geteuid() != 0 || stat(settings, &status) != 0 || status.st_uid == 0)
        return true;
    const struct passwd *owner = getpwuid(status.st_uid);
    g_autofree char *name =
        owner ? g_strdup(owner->pw_name) : g_strdup_printf("'#%u'", status.st_uid);
    return fail(error,
                "the site's owner could not read what root wrote there; run this with sudo -u %s",
                name);
}

const Site *cli_site(Invocation *call, GError **error)
{
    if (call->site)
        return call->site;
    if ((call->command->traits & WRITES_SITE || cli_flag(call, "send")) &&
        !check_not_root(call, error))
        return NULL;
    bool goes_without = (call->command->traits & WORKS_WITHOUT_SITE) && !named_site_folder(call) &&
                        !site_exists(".");
    call->site = goes_without ? site_blank(error) : site_load(cli_site_folder(call), error);
    return call->site;
}

static void say_waiting(void)
{
    if (cli_on_terminal())
        cli_warn("waiting for another command that is using the store");
}

Books *cli_books(Invocation *call, GError **error)
{
    if (call->books || !cli_site(call, error))
        return call->books;
    call->books = books_open(call->site, say_waiting, error);
    if (call->books && !(call->command->traits & MENDS_STORE) &&
        !ingest_check_zone(call->books->store, call->site->zone, error))
        g_clear_pointer(&call->books, books_free);
    return call->books;
}

Policy *cli_policy(Invocation *call, const char *name, GError **error)
{
    const Site *site = cli_site(call, error);
    if (!site)
        return NULL;
    if (!name)
        name = cli_flag(call, "policy") ? cli_value(call, "policy") : site->policy;
    Policy *policy = policy_open(&site->pricing, name, cli_flag(call, "truncate"), error);
    if (policy)
        g_ptr_array_add(call->policies, policy);
    return policy;
}

bool cli_period(Invocation *call, Period *period, GError **error)
{
    const Site *site = cli_site(call, error);
    const char *text = cli_value(call, "period");
    return site && period_parse_fiscal(text ? text : "last-month", zone_day(site->zone, cli_now()),
                                       site->finance.fiscal_month, period, error);
}

bool cli_question(Invocation *call, Question *question, GError **error)
{
    if (!cli_period(call, &question->period, error))
        return false;
    question->policy = cli_policy(call, NULL, error);
    question->books = question->policy ? cli_books(call, error) : NULL;
    return question->books != NULL;
}

bool cli_totals_question(Invocation *call, Question *question, TotalsQuery *query, GError **error)
{
    *query = (TotalsQuery){.filter = cli_filter(call)};
    if (!grouping_parse(cli_value(call, "by"), USAGE_KEYS, &query->grouping, error) ||
        !cli_question(call, question, error))
        return false;
    query->period = question->period;
    query->policy = question->policy;
    return true;
}
