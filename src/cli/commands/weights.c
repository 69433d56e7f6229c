/* weights.c - fairbill weights: what each core and GPU weighs, and why. */
#include "cli/steps/weighing.h"

#include <stdio.h>

#include "fairbill/base/words.h"
#include "fairbill/policy/deployment.h"
#include "fairbill/report/weights.h"

static bool print_slurm_lines(const WeightsQuery *weighing, GError **error)
{
    g_autofree char *lines = policy_slurm_lines(weighing->policy, weighing->day, error);
    if (lines)
        fputs(lines, stdout);
    return lines != NULL;
}

static bool print_edited_conf(const Invocation *call, const WeightsQuery *weighing, GError **error)
{
    const char *whole = cli_value(call, "whole");
    g_autoptr(GPtrArray) remarks = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) files = policy_edit_conf(
        weighing->policy, weighing->day, whole ? whole : cli_value(call, "diff"), remarks, error);
    if (!files)
        return false;
    if (whole && files->len > 1)
        return fail(error, "%s must change too, since %s includes it; --diff covers every file",
                    ((const EditedFile *)files->pdata[1])->path, whole);
    g_autofree char *text = whole ? edited_file_text(files->pdata[0]) : edited_files_diff(files);
    fputs(text, stdout);
    if (!*text)
        cli_warn("%s already has these weights", cli_value(call, "diff"));
    for (unsigned i = 0; i < remarks->len; i++)
        cli_warn("%s", (const char *)remarks->pdata[i]);
    return true;
}

static void print_summary(const Invocation *call, const WeightsQuery *weighing,
                          const WeightList *list)
{
    g_autoptr(GPtrArray) sources = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(Table) gpus = weights_summary(list, true, sources);
    g_autoptr(Table) cores = weights_summary(list, false, sources);
    double core = list->settings->core_weight;
    const char *baseline = list->settings->baseline->id;
    Words unit = core > 0
                     ? words_of("where a core of %s weighs %s", baseline, words_number(core).text)
                     : words_of("in cores of %s", baseline);
    cli_say(call, "Weights under %s, %s. Peaks are dense; T marks tensor units.\n",
            policy_name(list->policy), unit.text);
    cli_say(call, "TFLOPS of one GPU");
    cli_print_table(call, gpus);
    cli_say(call, "\nGFLOPS of one core");
    cli_print_table(call, cores);
    cli_say(call, "%s", "");
    cli_say_unlisted(call, weighing, list->models);
    cli_say(call,
            "A blank weight is not known. 'fairbill weights MODEL' shows the working. Sources:");
    for (unsigned i = 0; i < sources->len; i++)
        cli_say(call, "%3u  %s", i + 1, (const char *)sources->pdata[i]);
}

static void print_working(const Invocation *call, const WeightList *list)
{
    for (unsigned i = 0; i < list->models->len; i++) {
        const Model *model = list->models->pdata[i];
        g_autoptr(Table) table = weights_working(list, model);
        g_autofree char *account = weights_explanation(list, model);
        cli_say(call, "%s%s (%s), under %s\n", i ? "\n" : "", model->name, model->id,
                policy_name(list->policy));
        cli_print_table(call, table);
        cli_say(call, "\n%s", account);
    }
}

static GPtrArray *chosen_models(const WeightsQuery *weighing, const char *const *ids,
                                GError **error)
{
    g_autoptr(GPtrArray) models = g_ptr_array_new();
    for (; *ids; ids++) {
        const Model *model = cli_model(weighing, *ids, error);
        if (!model)
            return NULL;
        g_ptr_array_add(models, (Model *)model);
    }
    return g_steal_pointer(&models);
}

static bool run_weights(Invocation *call, GError **error)
{
    const char *const *ids = cli_arguments(call);
    const char *format = cli_value(call, "format");
    bool edits = cli_flag(call, "whole") || cli_flag(call, "diff");
    bool as_slurm = format ? g_str_equal(format, "slurm") : edits;
    if (edits && (!as_slurm || (cli_flag(call, "whole") && cli_flag(call, "diff"))))
        return fail_as(error, ERROR_USAGE,
                       "give one of --whole and --diff, with no format but slurm");
    if (as_slurm && *ids)
        return fail_as(error, ERROR_USAGE, "--format slurm prints partitions, and takes no MODEL");
    WeightsQuery weighing;
    if (!cli_weighing(call, &weighing, error))
        return false;
    if (as_slurm)
        return edits ? print_edited_conf(call, &weighing, error)
                     : print_slurm_lines(&weighing, error);

    g_autoptr(GPtrArray) models =
        *ids ? chosen_models(&weighing, ids, error) : cli_listed_models(call, &weighing, NULL);
    if (!models)
        return false;
    WeightList list = {weighing.settings, weighing.policy, weighing.day, models};
    if (cli_format(call) != FORMAT_TABLE) {
        g_autoptr(Table) table = weights_table(&list);
        cli_print_table(call, table);
    } else if (*ids) {
        print_working(call, &list);
    } else {
        print_summary(call, &weighing, &list);
    }
    return true;
}

const Command weights_command = {
    .name = "weights",
    .summary = "Show what each core and GPU weighs, and why",
    .arguments = "[MODEL...]",
    .most_arguments = ANY_NUMBER,
    .traits = TAKES_POLICY | TAKES_TABLE | WORKS_WITHOUT_SITE,
    .extra_format = "slurm",
    .options =
        (const Option[]){
            DATE_OPTION,
            ALL_OPTION,
            {"whole", "FILE", "print the cluster's own slurm.conf with the new weights in place"},
            {"diff", "FILE", "print those changes as a patch, for included files too"},
            {0}},
    .details = "With a model, it shows the working from the quoted figures to the weight. "
               "--format slurm prints each partition's TRESBillingWeights line for the policy. "
               "fairbill never changes the file that --whole or --diff names.",
    .example = "fairbill weights --policy fp64\n"
               "fairbill weights h200\n"
               "fairbill weights --policy max-category --format slurm\n"
               "fairbill weights --format slurm --diff /etc/slurm/slurm.conf > weights.patch",
    .run = run_weights,
};
