/* entries.c - entries.csv: charges, credits and refunds that are entered by hand. */
#include "finance/entries/entries.h"

#include "fairbill/base/file.h"
#include "fairbill/base/sheet.h"
#include "fairbill/books/known_labs.h"

enum { DATE, LAB, AMOUNT, REASON, JOB, COLUMN_COUNT };
enum { MOST_ENTRIES = 200000, MOST_REASON_CHARACTERS = 200 };
static const Money MOST_AMOUNT = (Money)10 * MILLION * MILLION;

static const SheetColumn columns[COLUMN_COUNT] = {
    [DATE] = {"date", true},     [LAB] = {"lab", true},  [AMOUNT] = {"amount", false},
    [REASON] = {"reason", true}, [JOB] = {"job", false},
};

char *entry_identity(Day date, const char *origin, const EntryKey *key)
{
    return g_strdup_printf("%d\n%s\n%" G_GINT64_FORMAT "\n%s\n%s\n%d", date, origin, key->amount,
                           key->job, key->reason, key->copy);
}

static bool read_key(const Sheet *sheet, int decimals, HandEntries *entries, HandEntry *entry,
                     GError **error)
{
    const char *job = sheet_text(sheet, JOB);
    g_autofree char *reason = text_printable(sheet_text(sheet, REASON));
    if (!sheet_decimal(sheet, AMOUNT, decimals, &entry->key.amount, error))
        return false;
    if (ABS(entry->key.amount) > MOST_AMOUNT)
        return sheet_fail(sheet, error, "the amount is past the limit of %s",
                          number_scaled(MOST_AMOUNT, decimals, true).text);
    if (!*job && !*sheet_text(sheet, AMOUNT))
        return sheet_fail(sheet, error, "give an amount, or a job to refund");
    if (*job && !job_id_parse(job, &entry->job, NULL))
        return sheet_fail(sheet, error, "job is '%.40s'; give one id such as 41, 41_7 or 41+1",
                          job);
    if (g_utf8_strlen(reason, -1) > MOST_REASON_CHARACTERS)
        return sheet_fail(sheet, error, "the reason goes on a statement; keep it to %d characters",
                          MOST_REASON_CHARACTERS);
    entry->key.reason = g_string_chunk_insert_const(entries->strings, reason);
    entry->key.job =
        g_string_chunk_insert_const(entries->strings, *job ? job_id_text(entry->job).text : "");
    return true;
}

static bool read_entry(const Sheet *sheet, Books *books, GHashTable *known, HandEntries *entries,
                       HandEntry *entry, GError **error)
{
    g_autofree char *origin = g_ascii_strdown(sheet_text(sheet, LAB), -1);
    const char *account = known_lab(known, books, sheet_text(sheet, LAB), error);
    if (!account)
        return fail_in(error, entries->path, sheet_line(sheet));
    *entry = (HandEntry){.lab = site_lab(books->site, account),
                         .origin = g_string_chunk_insert_const(entries->strings, origin),
                         .line = sheet_line(sheet)};
    return sheet_day(sheet, DATE, &entry->date, error) &&
           read_key(sheet, books->site->finance.currency_decimals, entries, entry, error);
}

static bool read_rows(Sheet *sheet, Books *books, HandEntries *entries, GError **error)
{
    g_autoptr(GHashTable) known = known_labs_new(books->site, error);
    g_autoptr(GHashTable) copies = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    while (known && sheet_next(sheet)) {
        HandEntry entry;
        if (!books->site->finance.currency)
            return sheet_fail(sheet, error,
                              "an entry needs a currency; under [finance] in "
                              "fairbill.ini, add a line such as 'currency = USD'");
        if (entries->rows->len == MOST_ENTRIES)
            return sheet_fail(sheet, error,
                              "more than the limit of %d entries; those of closed "
                              "months can be taken out",
                              MOST_ENTRIES);
        if (!read_entry(sheet, books, known, entries, &entry, error))
            return false;
        if (entry.key.amount == 0 && *sheet_text(sheet, AMOUNT))
            continue;
        char *identity = entry_identity(entry.date, entry.origin, &entry.key);
        entry.key.copy = GPOINTER_TO_INT(g_hash_table_lookup(copies, identity));
        g_hash_table_insert(copies, identity, GINT_TO_POINTER(entry.key.copy + 1));
        g_array_append_val(entries->rows, entry);
    }
    return known != NULL;
}

HandEntries *hand_entries_read(Books *books, GError **error)
{
    g_autoptr(HandEntries) entries = g_new(HandEntries, 1);
    *entries =
        (HandEntries){site_path(books->site, "entries.csv"),
                      g_array_new(false, false, sizeof(HandEntry)), g_string_chunk_new(1024)};
    if (!file_is_present(entries->path))
        return g_steal_pointer(&entries);
    g_autoptr(Sheet) sheet = sheet_read(entries->path, columns, COLUMN_COUNT, error);
    return sheet && read_rows(sheet, books, entries, error) ? g_steal_pointer(&entries) : NULL;
}

void hand_entries_free(HandEntries *entries)
{
    g_array_unref(entries->rows);
    g_string_chunk_free(entries->strings);
    g_free(entries);
}
