/* lab_names.c - names and departments for labs.csv, from sacctmgr. */
#include "fairbill/site/lab_names.h"

#include "fairbill/base/file.h"
#include "fairbill/base/sheet_edit.h"
#include "fairbill/base/words.h"
#include "fairbill/slurm/assoc.h"
#include "site/lab_columns.h"
#include "site/loading.h"

/* What labs.csv has been offered so far. */
#define OFFERED_FILE "accounts.txt"

typedef struct {
    SiteData *data;
    const AssocTree *tree; /* may be NULL */
    GHashTable *offered;   /* by name: the AccountInfo as labs.csv was last offered it */
    GHashTable *news;      /* by name: an AccountInfo that has something new to offer */
} Naming;

static bool is_listed(const Naming *naming, const char *account)
{
    return g_ptr_array_find(naming->data->site.labs, site_lab(&naming->data->site, account), NULL);
}

static bool is_lab_in_tree(const Naming *naming, const char *account)
{
    int row = naming->tree ? assoc_tree_account(naming->tree, account) : ASSOC_NONE;
    return row != ASSOC_NONE && naming->tree->rows[row].is_lab;
}

/* A spreadsheet would run text that starts with one of these. */
static bool is_safe(const char *text)
{
    return !*text || !strchr("=+-@#", *text);
}

/* The cells of an account's row that Slurm has new text for; whether there are any. */
static bool find_cells(const Naming *naming, const AccountInfo *account, const char **cells)
{
    const AccountInfo *old = g_hash_table_lookup(naming->offered, account->name);
    const char *name = account->description;
    const char *department = account->organisation;
    if (!is_safe(name) || (old && g_str_equal(name, old->description)))
        name = "";
    /* By default, an account's organisation is its parent, which may be just another lab. */
    if (!is_safe(department) || (old && g_str_equal(department, old->organisation)) ||
        is_lab_in_tree(naming, department))
        department = "";
    cells[ACCOUNT] = account->name;
    cells[NAME] = name;
    cells[DEPARTMENT] = *department ? site_group_name(naming->data, "department", department) : "";
    return *name || *department;
}

static bool edit_labs(const Naming *naming, const GPtrArray *accounts, GPtrArray *notes,
                      GError **error)
{
    const char *path = site_path(&naming->data->site, "labs.csv");
    g_autoptr(SheetEdit) edit = sheet_edit_open(path, lab_columns, LAB_COLUMN_COUNT, error);
    if (!edit)
        return false;
    int changed = 0;
    const char *cells[LAB_COLUMN_COUNT] = {0};
    for (const Sheet *row; (row = sheet_edit_next(edit));) {
        const AccountInfo *account = g_hash_table_lookup(naming->news, sheet_text(row, ACCOUNT));
        if (!account || !find_cells(naming, account, cells))
            continue;
        bool named = sheet_edit_fill(edit, NAME, cells[NAME]);
        changed += sheet_edit_fill(edit, DEPARTMENT, cells[DEPARTMENT]) || named;
    }
    for (unsigned i = 0; i < accounts->len; i++) {
        const AccountInfo *account = accounts->pdata[i];
        if (g_hash_table_lookup(naming->news, account->name) != account ||
            is_listed(naming, account->name) || !is_safe(account->name) ||
            g_hash_table_contains(naming->offered, account->name) ||
            !find_cells(naming, account, cells))
            continue;
        if ((*cells[NAME] && sheet_edit_has_column(edit, NAME)) ||
            (*cells[DEPARTMENT] && sheet_edit_has_column(edit, DEPARTMENT))) {
            sheet_edit_append(edit, cells);
            changed++;
        }
    }
    if (changed > 0 && !sheet_edit_save(edit, error))
        return false;
    if (changed > 0)
        g_ptr_array_add(notes, g_strdup_printf("Filled in labs.csv for %s, from Slurm's "
                                               "descriptions and organisations.",
                                               words_count(changed, "lab", "labs").text));
    return true;
}

static bool save_offered(const Naming *naming, const GPtrArray *before, const GPtrArray *accounts,
                         GError **error)
{
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    for (unsigned i = 0; before && i < before->len; i++)
        if (!g_hash_table_contains(naming->news, ((AccountInfo *)before->pdata[i])->name))
            g_ptr_array_add(all, before->pdata[i]);
    for (unsigned i = 0; i < accounts->len; i++)
        if (g_hash_table_contains(naming->news, ((AccountInfo *)accounts->pdata[i])->name))
            g_ptr_array_add(all, accounts->pdata[i]);
    g_autofree char *text = accounts_text(all);
    return file_write(site_path(&naming->data->site, OFFERED_FILE), text_of(text), error);
}

bool site_name_labs(const Site *site, const GPtrArray *accounts, GPtrArray *notes, GError **error)
{
    if (!g_file_test(site_path(site, "labs.csv"), G_FILE_TEST_EXISTS))
        return true;
    const DatedFile *shares = dated_file_on(site_shares(site, NULL)->trees, DAY_LATEST);
    g_autoptr(AssocTree) tree = shares ? assoc_tree_read(shares->path, site->cluster, error) : NULL;
    if (shares && !tree)
        return false;
    bool has_offered = g_file_test(site_path(site, OFFERED_FILE), G_FILE_TEST_EXISTS);
    g_autoptr(GPtrArray) before =
        has_offered ? accounts_read(site_path(site, OFFERED_FILE), error) : NULL;
    if (has_offered && !before)
        return false;

    g_autoptr(GHashTable) offered = g_hash_table_new(account_hash, account_equal);
    g_autoptr(GHashTable) news = g_hash_table_new(account_hash, account_equal);
    Naming naming = {(SiteData *)site, tree, offered, news};
    for (unsigned i = 0; before && i < before->len; i++)
        g_hash_table_insert(offered, ((AccountInfo *)before->pdata[i])->name, before->pdata[i]);
    for (unsigned i = 0; i < accounts->len; i++) {
        AccountInfo *account = accounts->pdata[i];
        const char *cells[LAB_COLUMN_COUNT];
        bool is_lab = account->is_lab || is_lab_in_tree(&naming, account->name) ||
                      is_listed(&naming, account->name);
        if (is_lab && find_cells(&naming, account, cells))
            g_hash_table_insert(news, account->name, account);
    }
    return g_hash_table_size(news) == 0 || (edit_labs(&naming, accounts, notes, error) &&
                                            save_offered(&naming, before, accounts, error));
}
