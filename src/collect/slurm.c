/* slurm.c - reaching the cluster, and making sure that its answers will be whole. */
#include "collect/slurm.h"

#include "collect/access.h"

/* A busy slurmctld may never be seen with an empty queue; a short one that shrinks will do. */
enum { MOST_QUEUED_RECORDS = 100, MOST_BACKLOG_SECONDS = 120 };

static bool check_cluster(const Slurm *slurm, const Site *site, GError **error)
{
    const char *cluster = slurm->cluster;
    if (!*cluster)
        return fail(error, "'scontrol show config' names no cluster");
    return !*site->cluster || g_ascii_strcasecmp(cluster, site->cluster) == 0 ||
           fail(error,
                "this site is for cluster '%s', but Slurm here is '%s'; collect on the right "
                "cluster, or name its slurm.conf with 'slurm_conf = FILE' under [collect]",
                site->cluster, cluster);
}

/* The first day that a Purge...After setting leaves whole. It is "NONE", or such as "12 months". */
static Day find_first_kept(const Slurm *slurm, const Zone *zone, const char *dbd_config,
                           const char *key)
{
    g_autofree char *purge = config_value(dbd_config, key);
    char *unit;
    int count = (int)MIN(g_ascii_strtoull(purge, &unit, 10), G_MAXUINT16);
    if (unit == purge)
        return DAY_EARLIEST;
    if (strstr(unit, "hour"))
        return zone_day(zone, slurm->now - (int64_t)count * SECONDS_PER_HOUR) + 1;
    if (strstr(unit, "day"))
        return MAX(slurm->today - count + 1, DAY_EARLIEST);
    /* The month that is `count` back is purged only when this one ends. */
    Date date = day_to_date(slurm->today);
    int months_since_1970 = (date.year - 1970) * 12 + date.month - 1;
    return period_month(slurm->today, -MIN(count, months_since_1970)).first;
}

/* After an outage, or when it is stuck, slurmdbd answers without the jobs that slurmctld still
 * holds. */
static bool await_backlog(const Slurm *slurm, GError **error)
{
    uint64_t before = 0;
    for (int waited = 0;; waited++) {
        g_autofree char *report = programs_text(&slurm->programs, ARGV("sdiag"), error);
        if (!report)
            return false;
        g_autofree char *queued = config_value(report, "DBD Agent queue size");
        uint64_t records = g_ascii_strtoull(queued, NULL, 10);
        if (records == 0 || (records < before && records <= MOST_QUEUED_RECORDS))
            return true;
        before = records;
        if (waited >= MIN(slurm->programs.timeout_seconds, MOST_BACKLOG_SECONDS))
            return fail(
                error,
                "slurmctld still holds %s records that slurmdbd has not taken, so jobs would "
                "be missing; collect when 'sdiag' shows the DBD Agent queue empty",
                queued);
        g_usleep(G_USEC_PER_SEC);
    }
}

Slurm *slurm_connect(const Site *site, int64_t now, GError **error)
{
    g_autoptr(Slurm) slurm = g_new(Slurm, 1);
    *slurm =
        (Slurm){.programs = programs_for(site), .now = now, .today = zone_day(site->zone, now)};
    slurm->config = programs_text(&slurm->programs, ARGV("scontrol", "show", "config"), error);
    if (!slurm->config) {
        error_add_advice(error, "Collecting needs a machine where Slurm's commands work. "
                                "Elsewhere, use 'fairbill ingest'.");
        return NULL;
    }
    g_autofree char *priority = config_value(slurm->config, "PriorityType");
    slurm->has_fairshare = !g_str_has_suffix(priority, "basic");
    slurm->cluster = config_value(slurm->config, "ClusterName");
    if (!check_cluster(slurm, site, error))
        return NULL;

    g_autofree char *both =
        programs_text(&slurm->programs, ARGV("sacctmgr", "show", "config"), error);
    if (!both)
        return NULL;
    const char *dbd_config = strcasestr(both, "SlurmDBD configuration");
    if (!dbd_config)
        return fail_null(error, "'sacctmgr show config' says nothing of slurmdbd; is it running?");
    if (!check_access(slurm, site, both, dbd_config, error) || !await_backlog(slurm, error))
        return NULL;
    slurm->first_kept = find_first_kept(slurm, site->zone, dbd_config, "PurgeJobAfter");
    slurm->first_with_steps = find_first_kept(slurm, site->zone, dbd_config, "PurgeStepAfter");
    return g_steal_pointer(&slurm);
}

void slurm_free(Slurm *slurm)
{
    programs_clear(&slurm->programs);
    g_free(slurm->cluster);
    g_free(slurm->config);
    g_free(slurm);
}
