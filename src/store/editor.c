/* editor.c - changes to the table of runs, with the rollup and signposts kept true alongside. */
#include "store/editor.h"

#include "store/rollup.h"
#include "store/signposts.h"

struct Editor {
    Store *store;
    Statement *insert, *keep, *remove;
    Rollup *rollup;
    Signposts *signposts;
    int64_t changed_from, changed_to;
};

Editor *editor_new(Store *store, GError **error)
{
    g_autoptr(Editor) editor = g_new0(Editor, 1);
    editor->store = store;
    editor->rollup = rollup_new(store, (Period){INT32_MIN, INT32_MAX});
    if (!lexicon_load_all(store, error) || !days_make_current(store, error))
        return NULL;
    editor->insert = sql_prepare(store, RUNS_INSERT, error);
    if (editor->insert)
        editor->keep = sql_prepare(
            store, "INSERT INTO replaced SELECT ?, " RUN_COLUMNS " FROM run " OF_RUN, error);
    if (editor->keep)
        editor->remove = sql_prepare(store, "DELETE FROM run " OF_RUN, error);
    if (editor->remove)
        editor->signposts = signposts_new(store, error);
    return editor->signposts ? g_steal_pointer(&editor) : NULL;
}

void editor_free(Editor *editor)
{
    if (!editor)
        return;
    statement_free(editor->insert);
    statement_free(editor->keep);
    statement_free(editor->remove);
    rollup_free(editor->rollup);
    signposts_free(editor->signposts);
    g_free(editor);
}

static void sum_row(Editor *editor, const Row *row, int sign)
{
    int64_t start = run_billed_start(&row->times);
    editor->changed_from = editor->changed_to ? MIN(editor->changed_from, start) : start;
    editor->changed_to = MAX(editor->changed_to, MAX(start, row->times.end));
    rollup_add(editor->rollup, row, sign);
}

static bool account_for(Editor *editor, const Row *row, int sign, GError **error)
{
    sum_row(editor, row, sign);
    return !rollup_is_large(editor->rollup) || rollup_flush(editor->rollup, error);
}

typedef struct {
    Editor *editor;
    const Row *const *next, *const *end;
} Summing;

/* Stops where the rollup has to be written, since only one thread may use SQLite. */
static void sum_some(void *context)
{
    Summing *summing = context;
    while (summing->next < summing->end && !rollup_is_large(summing->editor->rollup))
        sum_row(summing->editor, *summing->next++, 1);
}

/* Inserting is what an ingest waits for, so the rows are summed beside it. */
bool editor_add(Editor *editor, const Row *const *rows, size_t count, Conveyor *helper,
                GError **error)
{
    Summing summing = {editor, rows, rows + count};
    if (helper)
        conveyor_offer(helper, sum_some, &summing);
    bool ok = runs_insert(editor->insert, rows, count, error) &&
              signposts_add(editor->signposts, rows, count, error);
    if (helper)
        conveyor_withdraw(helper);
    while (ok && summing.next < summing.end)
        ok = account_for(editor, *summing.next++, 1, error);
    return ok;
}

/* Undoing a dump brings back what it found, not the steps that it took from there. */
static bool keep_for_undoing(Editor *editor, const Row *stored, uint32_t source, GError **error)
{
    if (stored->source == source)
        return true;
    sql_bind_int(editor->keep, source);
    runs_bind_key(editor->keep, stored);
    return sql_finish(editor->keep, error);
}

bool editor_replace(Editor *editor, const Row *stored, const Row *row, GError **error)
{
    runs_bind_key(editor->remove, stored);
    return keep_for_undoing(editor, stored, row->source, error) &&
           sql_finish(editor->remove, error) && account_for(editor, stored, -1, error) &&
           editor_add(editor, &row, 1, NULL, error);
}

bool editor_finish(Editor *editor, int64_t *changed_from, int64_t *changed_to, GError **error)
{
    *changed_from = editor->changed_from;
    *changed_to = editor->changed_to;
    return rollup_flush(editor->rollup, error) && lexicon_save(editor->store, error);
}
