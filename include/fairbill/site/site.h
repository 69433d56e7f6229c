/* site.h - a centre's folder of plain files, as checked settings.
 *
 *   fairbill.ini                     settings
 *   slurm.conf, slurm.DATE.conf      weights, nodes and priority settings, from each date
 *   shares.txt, shares.DATE.txt      Slurm's tree, or a CSV (.csv), from each date
 *   qos.txt, qos.DATE.txt            usage factors, from each date
 *   labs.csv, funds.csv, entries.csv, hardware.csv, allocations.csv, contributions.csv
 *   members.csv                      real names of users
 *   catalogue.csv                    replaces the built-in catalogue, as in a closed month
 *   fairbill.db                      the store */
#pragma once

#include "fairbill/base/amount.h"
#include "fairbill/base/zone.h"
#include "fairbill/policy/policy.h"
#include "fairbill/site/finance.h"

#define SITE_SETTINGS_FILE "fairbill.ini"

/* A row of labs.csv. No field is NULL. */
typedef struct {
    const char *account, *name, *pi, *department, *fund;
    const char *const *emails; /* NULL-ended; each is a plain address */
    const char *lab_class;     /* such as "external", for prices and subsidies */
} Lab;

typedef struct {
    Day from;
    const char *path;
} DatedFile;

/* Of an array of DatedFile, by date; NULL where it is empty. */
const DatedFile *dated_file_on(const GArray *files, Day day);

typedef enum { SHARES_TREE, SHARES_CONTRIBUTIONS, SHARES_ALLOCATIONS } ShareSource;

/* The site's own, or those of one named policy. Files are read by what needs them. */
typedef struct {
    ShareSource source;
    GArray *trees;         /* of DatedFile, by date; empty where the site has no shares */
    double base_share;     /* of every lab, with contributions */
    double capacity_hours; /* a month, with allocations; 0 to take it from slurm.conf */
} ShareSettings;

typedef enum { PAPER_LETTER, PAPER_A4 } Paper;

typedef struct {
    Paper paper;
    uint32_t accent;  /* 0xRRGGBB */
    const char *logo; /* a path, or NULL */
    /* The sides of comparison.pdf; NULL for one that is left to books_site_sides. */
    const char *compare_old, *compare_new;
    bool compare_in_statements;
} ReportSettings;

typedef struct {
    const char *from, *reply_to;                /* plain addresses, or NULL */
    const char *sendmail;                       /* a path */
    const char *const *finance, *const *admins; /* NULL-ended lists of plain addresses */
    bool idle_labs;                             /* they get their statements too */
} MailSettings;

enum { COPY_WEIGHTS = 1 << 0, COPY_SHARES = 1 << 1, COPY_QOS = 1 << 2, COPY_LABS = 1 << 3 };

typedef struct {
    const char *slurm_bin;  /* the folder of sacct and its kin, or NULL to search */
    const char *slurm_conf; /* what they are given as SLURM_CONF, or NULL */
    int window_days;        /* asked of sacct at once */
    int timeout_seconds;    /* that each program may take */
    unsigned copies;        /* which of Slurm's settings are saved in the site */
    bool measures_use;      /* steps and jobstats summaries are fetched too */
    bool jobs_are_public;   /* the site states that slurmdbd.conf has no PrivateData=jobs */
} CollectSettings;

typedef struct {
    const char *folder;
    const char *name;    /* the centre's, for reports */
    const char *contact; /* whom labs ask about a statement, or NULL */
    const char *cluster; /* of rows that name none; may be "" */
    const char *policy;  /* the default */
    bool names_policy;   /* false where `policy` was assumed */
    Zone *zone;
    PricingSettings pricing;
    ReportSettings report;
    FinanceSettings finance;
    MailSettings mail;
    CollectSettings collect;
    GArray *qos;     /* of DatedFile, by date */
    GPtrArray *labs; /* of Lab, as listed */
} Site;

/* A mistake in any file is an error with its place. */
Site *site_load(const char *folder, GError **error);
/* What `weights` and `advise` use where there is no site: the built-in catalogue alone. */
Site *site_blank(GError **error);
bool site_exists(const char *folder);
void site_free(Site *site);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Site, site_free)

/* With a slurm.conf, the sides need not be named. */
static inline bool site_has_comparison(const Site *site)
{
    return site->pricing.confs->len > 0 || (site->report.compare_old && site->report.compare_new);
}

/* The path of one of the site's files. The site owns it. */
const char *site_path(const Site *site, const char *file);

/* Never NULL: an account that labs.csv lacks has empty fields. `name` falls back on the account.
 * A renamed lab is found under its former accounts too, so book usage under the row's `account`. */
const Lab *site_lab(const Site *site, const char *account);

/* Accounts, such as burn-in tests, whose usage is no part of what labs share: as a NULL-ended list,
 * and by the account that a lab is booked under. */
const char *const *site_left_out(const Site *site);
bool site_leaves_out(const Site *site, const char *account);

/* From members.csv; else `user` itself. */
const char *site_member_name(const Site *site, const char *user);

/* By name, or the site's own for NULL; rates are not truncated. The site outlives it. */
Policy *site_open_policy(const Site *site, const char *name, GError **error);

/* The shares that go with a policy: its own where the site gives it some, else the site's. */
const ShareSettings *site_shares(const Site *site, const char *policy_name);

/* The paths that settings, prices and shares are read from, some perhaps twice: a copy of these is
 * a copy of the site. Of the dated trees of shares, which may be large and change daily, it has
 * those that hold in the period. The paths last as long as the site. */
GPtrArray *site_files(const Site *site, Period period);
