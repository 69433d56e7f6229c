/* loading.h - a site as its own module sees it, and the stages that load it. */
#pragma once

#include "fairbill/site/site.h"

/* A named policy, with its own shares. */
typedef struct {
    NamedPolicy named; /* first, so that PricingSettings.policies can hold it */
    ShareSettings shares;
    bool states_source, states_base_share;
    int line;
} SitePolicy;

typedef struct {
    Site site; /* first, so that each is found from the other */
    const char *settings_path;
    const char *const *left_out; /* NULL-ended accounts, or NULL */
    ShareSettings shares;
    GArray *conf_files;       /* of DatedFile, by date */
    GPtrArray *files;         /* paths of all that it was read from */
    GHashTable *accounts;     /* present or former account -> Lab */
    GHashTable *group_names;  /* for site_group_name */
    GHashTable *member_names; /* user, in lower case -> real name */
    GPtrArray *blocks;        /* memory that goes with the site */
    GPtrArray *sections;      /* of IniSection; settings point into them */
} SiteData;

/* These give memory to the site, and return it. */
void *site_keep(SiteData *data, void *block);
const char *const *site_keep_list(SiteData *data, char **list);

/* A path from the site's settings as one that can be opened. It always holds a '/'. */
const char *site_resolve(SiteData *data, const char *path);

bool load_dated_files(SiteData *data, GError **error);
bool load_labs(SiteData *data, const char *path, GError **error);    /* the path may be NULL */
bool load_funds(SiteData *data, const char *path, GError **error);   /* likewise */
bool load_members(SiteData *data, const char *path, GError **error); /* likewise */
bool load_settings(SiteData *data, GError **error);

FinanceSettings finance_settings_new(void);
void finance_settings_clear(FinanceSettings *finance);

/* The name of a "department", "class" or "fund" as it was first spelt, so that "physics" shares the
 * totals and subsidy of "Physics". */
const char *site_group_name(SiteData *data, const char *kind, const char *name);

bool period_check_order(Period period, GError **error);

/* In any of its copies of slurm.conf. */
bool site_has_partition(const Site *site, const char *name);

/* Once all sections are read, gives each policy its base's shares, and refuses a circle of bases.
 * Errors name the file and line. */
bool policies_settle(SiteData *data, GError **error);
SitePolicy *site_policy(const SiteData *data, const char *name);
