/* labs.c - labs.csv: who each account is. */
#include "fairbill/base/sheet.h"
#include "fairbill/base/text.h"
#include "site/address.h"
#include "site/lab_columns.h"
#include "site/loading.h"

const SheetColumn lab_columns[LAB_COLUMN_COUNT] = {
    [ACCOUNT] = {"account", true},
    [NAME] = {"name", false},
    [PI] = {"pi", false},
    [EMAIL] = {"email", false},
    [DEPARTMENT] = {"department", false},
    [FUND] = {"fund", false},
    [FORMERLY] = {"formerly", false},
    [CLASS] = {"class", false},
};

typedef struct {
    Lab lab; /* first, so that each is found from the other */
    int64_t line;
} ListedLab;

static const char *keep_cell(SiteData *data, const Sheet *sheet, size_t column)
{
    return site_keep(data, text_printable(sheet_text(sheet, column)));
}

const char *site_group_name(SiteData *data, const char *kind, const char *name)
{
    g_autofree char *printable = text_printable(name);
    g_autofree char *folded = g_utf8_casefold(printable, -1);
    g_autofree char *key = g_strconcat(kind, " ", folded, NULL);
    if (!g_hash_table_contains(data->group_names, key))
        g_hash_table_insert(data->group_names, g_strdup(key), site_keep(data, g_strdup(printable)));
    return g_hash_table_lookup(data->group_names, key);
}

static const char *keep_group(SiteData *data, const Sheet *sheet, size_t column)
{
    return site_group_name(data, lab_columns[column].name, sheet_text(sheet, column));
}

/* Slurm keeps account names in lower case, however they were typed. */
static char *account_key(const char *account)
{
    return g_ascii_strdown(account, -1);
}

static bool list_account(SiteData *data, const char *account, ListedLab *row, GError **error)
{
    char *key = site_keep(data, account_key(account));
    const ListedLab *earlier = g_hash_table_lookup(data->accounts, key);
    if (earlier)
        return fail(error, "account '%s' is already on line %" G_GINT64_FORMAT "; keep one",
                    account, earlier->line);
    g_hash_table_insert(data->accounts, key, row);
    return true;
}

static bool add_lab(SiteData *data, const Sheet *sheet, GError **error)
{
    char **emails = addresses_parse(sheet_text(sheet, EMAIL), error);
    if (!emails)
        return false;
    ListedLab *row = site_keep(data, g_new(ListedLab, 1));
    const char *account = site_keep(data, account_key(keep_cell(data, sheet, ACCOUNT)));
    const char *name = keep_cell(data, sheet, NAME);
    row->line = sheet_line(sheet);
    row->lab = (Lab){account,
                     *name ? name : account,
                     keep_cell(data, sheet, PI),
                     keep_group(data, sheet, DEPARTMENT),
                     keep_group(data, sheet, FUND),
                     site_keep_list(data, emails),
                     keep_group(data, sheet, CLASS)};
    g_ptr_array_add(data->site.labs, &row->lab);

    g_auto(GStrv) former = g_strsplit_set(keep_cell(data, sheet, FORMERLY), " ,;", -1);
    for (char **old = former; *old; old++)
        if (**old && !list_account(data, *old, row, error))
            return false;
    return list_account(data, account, row, error);
}

bool load_labs(SiteData *data, const char *path, GError **error)
{
    if (!path)
        return true;
    g_autoptr(Sheet) sheet = sheet_read(path, lab_columns, LAB_COLUMN_COUNT, error);
    if (!sheet)
        return false;
    while (sheet_next(sheet))
        if (!add_lab(data, sheet, error))
            return fail_in(error, path, sheet_line(sheet));
    return true;
}

const Lab *site_lab(const Site *site, const char *account)
{
    static const char *const no_emails[] = {NULL};
    SiteData *data = (SiteData *)site;
    Lab *lab = g_hash_table_lookup(data->accounts, account);
    if (lab)
        return lab;

    char *name = site_keep(data, g_strdup(account));
    g_autofree char *key = account_key(account);
    lab = g_hash_table_lookup(data->accounts, key);
    if (!lab || !((ListedLab *)lab)->line) {
        ListedLab *unlisted = site_keep(data, g_new(ListedLab, 1));
        *unlisted = (ListedLab){{name, name, "", "", "", no_emails, ""}, 0};
        lab = &unlisted->lab;
    }
    g_hash_table_insert(data->accounts, name, lab);
    return lab;
}

const char *const *site_left_out(const Site *site)
{
    static const char *const none[] = {NULL};
    const char *const *names = ((const SiteData *)site)->left_out;
    return names ? names : none;
}

bool site_leaves_out(const Site *site, const char *account)
{
    for (const char *const *name = site_left_out(site); *name; name++)
        if (g_ascii_strcasecmp(site_lab(site, *name)->account, account) == 0)
            return true;
    return false;
}
