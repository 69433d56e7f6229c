/* parse.c - the words of a command line as an Invocation. */
#include "cli/invocation.h"

#include "fairbill/base/text.h"

static bool is_option(const char *word)
{
    return word[0] == '-' && word[1] != '\0';
}

static const Command *command_named(const char *name, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (size_t i = 0; commands[i]; i++) {
        if (g_str_equal(commands[i]->name, name))
            return commands[i];
        g_ptr_array_add(names, (char *)commands[i]->name);
    }
    g_ptr_array_add(names, NULL);
    g_autofree char *hint = text_suggestion(name, (const char *const *)names->pdata);
    error_set(error, ERROR_USAGE, "'%s' is not a command%s", name,
              *hint ? hint : "; 'fairbill --help' lists them");
    return NULL;
}

/* The word after an option is its value unless it is a command; that of --site always is. */
static char **find_command_word(char **words)
{
    for (; *words && is_option(*words); words++) {
        bool is_help = g_str_equal(*words, "--help") || g_str_equal(*words, "-h");
        if (!is_help && words[1] && !strchr(*words, '=') && !is_option(words[1]) &&
            (g_str_equal(*words, "--site") || !command_named(words[1], NULL)))
            words++;
    }
    return *words ? words : NULL;
}

/* What someone is likely to mean by an option that other tools have. */
static const char *usual_meaning(const char *word)
{
    if (g_str_has_prefix(word, "--account"))
        return "--lab";
    return g_str_equal(word, "--month") || g_str_equal(word, "--day") ? "--period" : word;
}

static char *suggest_option(const Command *command, const Option *options, const char *word)
{
    const char *meant = usual_meaning(word);
    Grouping keys;
    if (meant == word && command && command->traits & TAKES_KEYS && word[1] == '-' &&
        grouping_parse(word + 2, USAGE_KEYS, &keys, NULL) && keys.count > 0)
        return g_strdup_printf("; did you mean '--by %s'?", word + 2);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (; options->name; options++)
        g_ptr_array_add(names, g_strconcat("--", options->name, NULL));
    g_ptr_array_add(names, NULL);
    return text_suggestion(meant, (const char *const *)names->pdata);
}

static bool refuse_option(const Command *command, const Option *options, const char *word,
                          GError **error)
{
    g_autofree char *hint = suggest_option(command, options, word);
    if (!command)
        return fail_as(error, ERROR_USAGE, "name a command before %s%s", word,
                       *hint ? hint : "; 'fairbill --help' lists them");
    if (*hint)
        return fail_as(error, ERROR_USAGE, "%s has no option %s%s", command->name, word, hint);
    return fail_as(error, ERROR_USAGE, "%s has no option %s; see 'fairbill %s --help'",
                   command->name, word, command->name);
}

/* Steps `*words` past a value that is given as the next word. Options are never abbreviated, so
 * that a new one cannot break a script. */
static bool take_option(Invocation *call, const Option *options, char ***words, GError **error)
{
    const char *word = g_str_equal(**words, "-h") ? "--help" : **words;
    g_autofree char *name = g_strndup(word, strcspn(word, "="));
    const char *value = word[strlen(name)] ? word + strlen(name) + 1 : NULL;
    const Option *option = options;
    while (option->name && !(name[1] == '-' && g_str_equal(option->name, name + 2)))
        option++;
    if (!option->name)
        return refuse_option(call->command, options, name, error);
    if (!option->value && value)
        return fail_as(error, ERROR_USAGE, "%s takes no value", name);
    if (option->value && !value && (*words)[1] && !g_str_has_prefix((*words)[1], "--"))
        value = *++*words;
    if (option->value && (!value || !*value))
        return fail_as(error, ERROR_USAGE, "%s needs a value: %s %s", name, name, option->value);
    if (!g_hash_table_insert(call->values, (char *)option->name, (char *)(value ? value : "")))
        return fail_as(error, ERROR_USAGE, "%s is given twice", name);
    return true;
}

static bool refuse_argument(const Command *command, const char *word, GError **error)
{
    Period period;
    if ((command->traits & TAKES_PERIOD) && period_parse(word, DAY_LATEST, &period, NULL))
        return fail_as(error, ERROR_USAGE, "%s does not expect '%s'; did you mean '--period %s'?",
                       command->name, word, word);
    return fail_as(error, ERROR_USAGE, "%s does not expect '%s'; see 'fairbill %s --help'",
                   command->name, word, command->name);
}

static bool check_words(Invocation *call, GError **error)
{
    const Command *command = call->command;
    int count = (int)call->arguments->len - 1;
    if (count < command->least_arguments)
        return fail_as(error, ERROR_USAGE, "%s needs %s; see 'fairbill %s --help'", command->name,
                       command->arguments, command->name);
    if (count > command->most_arguments)
        return refuse_argument(command, cli_arguments(call)[command->most_arguments], error);

    const char *const formats[] = {"table", "csv", "json", command->extra_format, NULL};
    const char *const units[] = {"hours", "seconds", NULL};
    unsigned format, unit;
    if (!cli_choice(call, "format", formats, &format, error) ||
        !cli_choice(call, "unit", units, &unit, error))
        return false;
    if (cli_value(call, "format"))
        g_hash_table_insert(call->values, (char *)"format", (char *)formats[format]);
    call->format = format > FORMAT_JSON ? FORMAT_TABLE : format;
    call->unit = unit;
    return true;
}

Invocation *invocation_parse(char **words, GError **error)
{
    g_autoptr(Invocation) call = g_new0(Invocation, 1);
    call->values = g_hash_table_new(g_str_hash, g_str_equal);
    call->arguments = g_ptr_array_new();
    call->policies = g_ptr_array_new_with_free_func((GDestroyNotify)policy_free);
    if (*words && g_str_equal(*words, "help")) {
        g_hash_table_insert(call->values, (char *)"help", (char *)"");
        words++;
    }
    char **command_word = find_command_word(words);
    if (command_word && !(call->command = command_named(*command_word, error)))
        return NULL;

    g_autoptr(GArray) options = command_options(call->command);
    for (bool options_ended = false; *words; words++) {
        if (words == command_word)
            continue;
        if (options_ended || !is_option(*words))
            g_ptr_array_add(call->arguments, *words);
        else if (g_str_equal(*words, "--"))
            options_ended = true;
        else if (!take_option(call, &g_array_index(options, Option, 0), &words, error))
            return NULL;
    }
    g_ptr_array_add(call->arguments, NULL);
    if (call->command && !cli_flag(call, "help") && !check_words(call, error))
        return NULL;
    return g_steal_pointer(&call);
}
