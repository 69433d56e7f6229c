/* letters.c - who gets which of the published files, and in what words. */
#include "mail/letters.h"

#include "mail/audiences.h"

static const struct {
    const char *file, *description;
    Audience audience;
} centre_files[] = {
    {"finance.pdf", "the audit copy, which carries its data inside", FOR_FINANCE},
    {"finance.xlsx", "the same tables as a workbook", FOR_FINANCE},
    {"journal.csv", "charges by fund; post only the rows marked closed", FOR_FINANCE},
    {"overview.pdf", "usage against share for every lab", FOR_ADMINS},
    {"comparison.pdf", "the old billing against the new", FOR_ADMINS},
};

static void letter_free(void *data)
{
    Letter *letter = data;
    wording_clear(&letter->wording);
    g_free(letter->chart);
    g_ptr_array_unref(letter->files);
    g_free(letter);
}

typedef struct {
    const Site *site;
    const MailOrder *order;
    GPtrArray *letters;
    GString *unaddressed; /* accounts */
} Desk;

static void set_value(GHashTable *values, const char *field, const char *value)
{
    g_hash_table_insert(values, g_strdup(field), g_strdup(value));
}

static GHashTable *common_values(const Desk *desk)
{
    GHashTable *values = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    set_value(values, "centre", desk->site->name);
    set_value(values, "period", period_words(desk->order->period).text);
    return values;
}

static Letter *add_letter(Desk *desk, Audience audience, const char *const *addresses,
                          GHashTable *values)
{
    Letter *letter = g_new(Letter, 1);
    *letter = (Letter){
        .audience = audiences[audience].name,
        .lab = "",
        .addresses = addresses,
        .wording = template_fill(desk->order->templates->text[audience], values,
                                 desk->site->report.accent),
        .files = g_ptr_array_new_with_free_func(g_free),
    };
    g_ptr_array_add(desk->letters, letter);
    return letter;
}

static bool read_summary(const char *path, GHashTable *values, GError **error)
{
    g_autoptr(GKeyFile) summary = g_key_file_new();
    if (!g_key_file_load_from_file(summary, path, G_KEY_FILE_NONE, error))
        return fail_in(error, path, 0);
    for (const char *const *field = audiences[FOR_LAB].fields; *field; field++) {
        g_autofree char *value = g_key_file_get_string(summary, "summary", *field, NULL);
        if (value)
            set_value(values, *field, value);
    }
    return g_hash_table_contains(values, "account") ||
           fail_at(error, path, 0, "it names no account");
}

/* `stem` is the lab's file name, without folder or suffix. */
static bool write_to_lab(Desk *desk, const char *stem, GError **error)
{
    const char *folder = desk->order->folder;
    g_autofree char *summary = g_strdup_printf("%s/summaries/%s.ini", folder, stem);
    g_autoptr(GHashTable) values = common_values(desk);
    if (!read_summary(summary, values, error))
        return false;
    const Lab *lab = site_lab(desk->site, g_hash_table_lookup(values, "account"));
    set_value(values, "lab", lab->name);
    set_value(values, "pi", *lab->pi ? lab->pi : "colleague");

    Letter *letter = add_letter(desk, FOR_LAB, lab->emails, values);
    letter->lab = lab->account;
    letter->chart = g_strdup_printf("%s/summaries/%s.png", folder, stem);
    g_ptr_array_add(letter->files, g_strdup_printf("%s/labs/%s.pdf", folder, stem));
    g_ptr_array_add(letter->files, g_strdup_printf("%s/labs/%s.csv", folder, stem));
    if (!*lab->emails)
        g_string_append_printf(desk->unaddressed, "%s%s", desk->unaddressed->len ? ", " : "",
                               lab->account);
    return true;
}

static void write_to_centre(Desk *desk, Audience audience, const char *const *addresses)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GString) list = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(centre_files); i++) {
        const char *file = centre_files[i].file;
        if (centre_files[i].audience != audience ||
            !g_ptr_array_find_with_equal_func((GPtrArray *)desk->order->files, file, g_str_equal,
                                              NULL))
            continue;
        g_ptr_array_add(paths, g_build_filename(desk->order->folder, file, NULL));
        g_string_append_printf(list, "%s: %s\n", file, centre_files[i].description);
    }
    if (paths->len == 0 || !*addresses)
        return;
    g_autoptr(GHashTable) values = common_values(desk);
    set_value(values, "files", list->str);
    g_autofree char *unaddressed =
        g_strdup_printf("These labs have no address in labs.csv, and got no statement: %s.",
                        desk->unaddressed->str);
    set_value(values, "unaddressed", desk->unaddressed->len ? unaddressed : "");
    g_ptr_array_extend_and_steal(add_letter(desk, audience, addresses, values)->files,
                                 g_steal_pointer(&paths));
}

GPtrArray *letters_write(const Site *site, const MailOrder *order, GError **error)
{
    g_autoptr(GPtrArray) letters = g_ptr_array_new_with_free_func(letter_free);
    g_autoptr(GString) unaddressed = g_string_new(NULL);
    Desk desk = {site, order, letters, unaddressed};
    for (unsigned i = 0; i < order->files->len; i++) {
        const char *file = order->files->pdata[i];
        if (!g_str_has_prefix(file, "summaries/") || !g_str_has_suffix(file, ".ini"))
            continue;
        g_autofree char *stem = g_path_get_basename(file);
        stem[strlen(stem) - strlen(".ini")] = '\0';
        if (!write_to_lab(&desk, stem, error))
            return NULL;
    }
    write_to_centre(&desk, FOR_FINANCE, site->mail.finance);
    write_to_centre(&desk, FOR_ADMINS, site->mail.admins);
    return g_steal_pointer(&letters);
}
