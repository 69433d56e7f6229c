/* forms.c - what the readers of each form of dump share. */
#include "slurm/dump/forms/forms.h"

#include "slurm/excerpt.h"
#include "slurm/scan.h"

bool reading_take_header(DumpReading *reading, const Line *header, GError **error)
{
    Line next;
    if (!input_line(reading->input, header->next, &next, error) ||
        !layout_from_header(&reading->layout, input_text(reading->input, header), error))
        return false;

    /* Spaces around the header's delimiter are part of it only if the rows have them too. */
    Delimiter *delimiter = &reading->layout.delimiter;
    Text row = input_text(reading->input, &next);
    if (!text_holds(row, delimiter->text))
        *delimiter = delimiter_core(delimiter);
    return true;
}

/* A spreadsheet takes step 41.0 for a number and saves it as 41. It still follows its job, and
 * still has no user or partition. */
static bool is_renumbered_step(const DumpReading *reading, const DumpRun *run)
{
    const DumpLayout *layout = &reading->layout;
    return run->partition.length == 0 && run->user.length == 0 && run->job.kind == JOB_PLAIN &&
           run->job.number == reading->last_job &&
           (layout->column_of[FIELD_PARTITION] >= 0 || layout->column_of[FIELD_USER] >= 0);
}

bool reading_keep(DumpReading *reading, DumpRow *row, GError **error)
{
    const DumpLayout *layout = &reading->layout;
    DumpRun *run = &row->run;
    if (row->kind == ROW_RUN && is_renumbered_step(reading, run)) {
        row->kind = ROW_STEP;
        row->step_name = text_of("0");
    }
    if (row->kind == ROW_STEP) {
        reading->summary->steps++;
        if (layout->measures_steps) {
            Step step = row_step(reading->rows, row);
            run_feed_step(reading->runs, run->job, &step);
        }
        return true;
    }

    if (row->kind == ROW_RUN)
        reading->last_job = run->job.number;
    if (layout->has_raw_ids_only) {
        run->raw_id = run->job.number;
        run->has_raw_id_only = true;
    }
    run->line = reading->line;
    static const StepTotals no_steps;
    bool waits = layout->measures_steps && !reading->no_step_follows;
    return run_feed_job(reading->runs, row, waits ? NULL : &no_steps, error);
}

bool is_later_header(const DumpReading *reading, Text line)
{
    return !(reading->options->has_one_header && reading->line > 1) && is_header(line);
}

bool check_not_sacct_error(const DumpReading *reading, Text line, GError **error)
{
    /* Standard error is not buffered, so its lines can also land in the middle of a row. */
    Text rest = line;
    if (reading->options->has_one_header ||
        (!take_prefix(&rest, "sacct:") && !text_holds(line, "sacct: error:")))
        return true;
    return fail(error, "sacct wrote a message into the dump, so jobs may be missing: %s",
                excerpt(line).text);
}

bool is_blank_row(Text line, const Delimiter *delimiter)
{
    for (size_t i = 0; i < line.length; i++)
        if (!g_ascii_isspace(line.data[i]) && line.data[i] != '"' &&
            !memchr(delimiter->text, line.data[i], delimiter->length))
            return false;
    return true;
}

bool check_last_row_is_whole(const DumpLayout *layout, const DumpRow *row, GError **error)
{
    if (layout->columns[layout->count - 1].field != FIELD_TRES || row->kind != ROW_RUN)
        return true;
    return row->run.size.nodes > 0 ||
           fail(error, "the file ends inside this row's AllocTRES: it was cut short");
}
