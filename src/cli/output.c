/* output.c - tables and words on standard output, and warnings on standard error. */
#include "cli/invocation.h"

#include <stdio.h>
#include <unistd.h>

Format cli_format(const Invocation *call)
{
    return call->format;
}

Unit cli_unit(const Invocation *call)
{
    return call->unit;
}

void cli_print_table(const Invocation *call, const Table *table)
{
    if (call->books) /* a pager may hold the output up for hours */
        store_release(call->books->store);
    render_table(table, call->format, call->unit, stdout);
}

/* Messages quote users' text, which must not steer the terminal. */
G_GNUC_PRINTF(2, 0) static void print_lines(FILE *stream, const char *format, va_list arguments)
{
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++) {
        g_autofree char *printable = text_printable(*line);
        fprintf(stream, "%s%s", line == lines ? "" : "\n", printable);
    }
    fputc('\n', stream);
}

void cli_say(const Invocation *call, const char *format, ...)
{
    if (call->format != FORMAT_TABLE)
        return;
    va_list arguments;
    va_start(arguments, format);
    print_lines(stdout, format, arguments);
    va_end(arguments);
}

void cli_say_question(const Invocation *call, const Question *question)
{
    cli_say(call, "%s, under %s\n", period_words(question->period).text,
            policy_name(question->policy));
}

void cli_warn(const char *format, ...)
{
    fflush(stdout);
    fputs("fairbill: ", stderr);
    va_list arguments;
    va_start(arguments, format);
    print_lines(stderr, format, arguments);
    va_end(arguments);
}

bool cli_on_terminal(void)
{
    return isatty(STDERR_FILENO);
}

void cli_show_progress(const char *text)
{
    fprintf(stderr, "\r\033[K%s", text);
}
