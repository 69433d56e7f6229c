/* load.c - loading a site stage by stage, and its lifetime. */
#include "fairbill/base/file.h"
#include "site/loading.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

enum { DEFAULT_ACCENT = 0x1f5fa8, DEFAULT_TIMEOUT_SECONDS = 30 * 60 };

static const char *const nobody[] = {NULL};

static void policy_free_parts(void *item)
{
    SitePolicy *policy = item;
    g_array_unref(policy->named.steps);
    g_array_unref(policy->named.overrides);
    g_array_unref(policy->named.flat_rates);
    g_array_unref(policy->shares.trees);
    g_free(policy);
}

static void dated_conf_clear(void *item)
{
    slurm_conf_free(((DatedConf *)item)->conf);
}

static SiteData *site_new(const char *folder)
{
    SiteData *data = g_new0(SiteData, 1);
    data->blocks = g_ptr_array_new_with_free_func(g_free);
    data->files = g_ptr_array_new();
    data->accounts = g_hash_table_new(g_str_hash, g_str_equal);
    data->group_names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    data->member_names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    data->conf_files = g_array_new(false, false, sizeof(DatedFile));
    data->shares.trees = g_array_new(false, false, sizeof(DatedFile));
    data->site = (Site){
        .folder = site_keep(data, g_strdup(*folder ? folder : ".")),
        .cluster = "",
        .policy = "recorded",
        .pricing = {.confs = g_array_new(false, false, sizeof(DatedConf)),
                    .gpu_types = g_hash_table_new(g_str_hash, g_str_equal),
                    .partition_gpus = g_hash_table_new(g_str_hash, g_str_equal),
                    .node_hardware = g_array_new(false, false, sizeof(NodeHardware)),
                    .flat_partitions = g_ptr_array_new(),
                    .ordinary_partitions = g_ptr_array_new(),
                    .policies = g_ptr_array_new_with_free_func(policy_free_parts)},
        .report = {.paper = PAPER_LETTER, .accent = DEFAULT_ACCENT},
        .finance = finance_settings_new(),
        .mail = {.sendmail = "/usr/sbin/sendmail",
                 .finance = nobody,
                 .admins = nobody,
                 .idle_labs = true},
        .collect = {.window_days = 1,
                    .timeout_seconds = DEFAULT_TIMEOUT_SECONDS,
                    .copies = COPY_WEIGHTS | COPY_SHARES | COPY_QOS | COPY_LABS,
                    .measures_use = true},
        .qos = g_array_new(false, false, sizeof(DatedFile)),
        .labs = g_ptr_array_new(),
    };
    g_array_set_clear_func(data->site.pricing.confs, dated_conf_clear);
    data->settings_path = site_resolve(data, SITE_SETTINGS_FILE);
    return data;
}

void site_free(Site *site)
{
    if (!site)
        return;
    SiteData *data = (SiteData *)site;
    g_clear_pointer(&site->zone, zone_free);
    g_clear_pointer(&site->pricing.catalogue, catalogue_free);
    g_array_unref(site->pricing.confs);
    g_hash_table_unref(site->pricing.gpu_types);
    g_hash_table_unref(site->pricing.partition_gpus);
    g_array_unref(site->pricing.node_hardware);
    g_ptr_array_unref(site->pricing.flat_partitions);
    g_ptr_array_unref(site->pricing.ordinary_partitions);
    g_ptr_array_unref(site->pricing.policies);
    finance_settings_clear(&site->finance);
    g_array_unref(site->qos);
    g_ptr_array_unref(site->labs);
    g_array_unref(data->conf_files);
    g_array_unref(data->shares.trees);
    g_ptr_array_unref(data->files);
    g_hash_table_unref(data->accounts);
    g_hash_table_unref(data->group_names);
    g_hash_table_unref(data->member_names);
    g_clear_pointer(&data->sections, g_ptr_array_unref);
    g_ptr_array_unref(data->blocks);
    g_free(data);
}

static bool load_catalogue(SiteData *data, const char *base_file, const char *site_file,
                           GError **error)
{
    PricingSettings *pricing = &data->site.pricing;
    pricing->catalogue = catalogue_load(base_file, site_file, error);
    if (!pricing->catalogue)
        return false;
    pricing->baseline = catalogue_model(pricing->catalogue, DEFAULT_BASELINE, error);
    return pricing->baseline != NULL;
}

/* The path of a file that a site need not have, or NULL. */
static const char *optional_file(SiteData *data, const char *name)
{
    const char *path = site_resolve(data, name);
    if (!file_is_present(path))
        return NULL;
    g_ptr_array_add(data->files, (char *)path);
    return path;
}

/* NULL where no folder above this one is a site. */
static char *site_around(const char *folder)
{
    g_autofree char *above = g_strdup(folder);
    for (char *slash; (slash = strrchr(above, '/')) && slash > above;) {
        *slash = '\0';
        if (site_exists(above))
            return g_steal_pointer(&above);
    }
    return NULL;
}

static bool check_is_site(const SiteData *data, GError **error)
{
    if (access(data->settings_path, R_OK) == 0)
        return true;
    if (errno != ENOENT && errno != ENOTDIR)
        return fail(error, "cannot read %s: %s; run fairbill as the site's owner",
                    data->settings_path, g_strerror(errno));
    g_autofree char *folder = path_absolute(data->site.folder);
    g_autofree char *around = site_around(folder);
    if (around)
        return fail(error, "%s is not a site, but lies inside one; add --site %s", folder, around);
    return fail(error,
                "%s is not a site: it has no " SITE_SETTINGS_FILE "; name your site with --site or "
                "FAIRBILL_SITE, or make one with 'fairbill init'",
                folder);
}

Site *site_load(const char *folder, GError **error)
{
    SiteData *data = site_new(folder);
    g_autoptr(Site) site = &data->site;
    if (!check_is_site(data, error))
        return NULL;
    g_ptr_array_add(data->files, (char *)data->settings_path);
    optional_file(data, "allocations.csv");
    optional_file(data, "contributions.csv");
    const char *own_catalogue = optional_file(data, "catalogue.csv");
    bool loaded =
        load_catalogue(data, own_catalogue, optional_file(data, "hardware.csv"), error) &&
        load_dated_files(data, error) && load_labs(data, optional_file(data, "labs.csv"), error) &&
        load_members(data, optional_file(data, "members.csv"), error) &&
        load_funds(data, optional_file(data, "funds.csv"), error) && load_settings(data, error);
    return loaded ? g_steal_pointer(&site) : NULL;
}

Site *site_blank(GError **error)
{
    SiteData *data = site_new(".");
    g_autoptr(Site) site = &data->site;
    site->name = "";
    site->policy = "max-category";
    site->zone = zone_open("UTC", error);
    return site->zone && load_catalogue(data, NULL, NULL, error) ? g_steal_pointer(&site) : NULL;
}

/* One that cannot be read is still a site: loading it says why, where going without would not. */
bool site_exists(const char *folder)
{
    g_autofree char *path = g_build_filename(folder, SITE_SETTINGS_FILE, NULL);
    return access(path, F_OK) == 0 || errno == EACCES;
}
