/* site.c - a site's memory, paths, policies and shares, during loading and after it. */
#include "fairbill/base/dated.h"
#include "site/loading.h"

void *site_keep(SiteData *data, void *block)
{
    g_ptr_array_add(data->blocks, block);
    return block;
}

const char *const *site_keep_list(SiteData *data, char **list)
{
    for (char **item = list; *item; item++)
        site_keep(data, *item);
    return site_keep(data, (void *)list);
}

const char *site_resolve(SiteData *data, const char *path)
{
    return site_keep(data, g_path_is_absolute(path)
                               ? g_strdup(path)
                               : g_build_filename(data->site.folder, path, NULL));
}

const char *site_path(const Site *site, const char *file)
{
    return site_resolve((SiteData *)site, file);
}

Policy *site_open_policy(const Site *site, const char *name, GError **error)
{
    return policy_open(&site->pricing, name ? name : site->policy, false, error);
}

SitePolicy *site_policy(const SiteData *data, const char *name)
{
    return (SitePolicy *)pricing_policy(&data->site.pricing, name);
}

const ShareSettings *site_shares(const Site *site, const char *policy_name)
{
    const SiteData *data = (const SiteData *)site;
    const SitePolicy *policy = policy_name ? site_policy(data, policy_name) : NULL;
    return policy ? &policy->shares : &data->shares;
}

GPtrArray *site_files(const Site *site, Period period)
{
    const SiteData *data = (const SiteData *)site;
    GPtrArray *files = g_ptr_array_copy(data->files, NULL, NULL);
    const GArray *trees = data->shares.trees;
    for (unsigned i = 0; i < trees->len; i++)
        if (periods_meet(dated_days(trees, i), period))
            g_ptr_array_add(files, (char *)g_array_index(trees, DatedFile, i).path);
    return files;
}

bool period_check_order(Period period, GError **error)
{
    return !period_is_empty(period) || fail(error, "until (%s) is before from (%s)",
                                            day_iso(period.last).text, day_iso(period.first).text);
}
