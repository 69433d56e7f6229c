/* known_labs.c - catching a mistyped lab in a table kept by hand. */
#include "books/known_labs.h"

#include "fairbill/slurm/assoc.h"

GHashTable *known_labs_new(const Site *site, GError **error)
{
    g_autoptr(GHashTable) known = g_hash_table_new(account_hash, account_equal);
    const GArray *trees = site_shares(site, site->policy)->trees;
    for (unsigned i = 0; i < trees->len; i++) {
        g_autoptr(AssocTree) tree =
            assoc_tree_read(g_array_index(trees, DatedFile, i).path, site->cluster, error);
        if (!tree)
            return NULL;
        for (size_t row = 0; row < tree->count; row++)
            g_hash_table_add(known, (char *)site_lab(site, tree->rows[row].account)->account);
    }
    for (unsigned i = 0; i < site->labs->len; i++)
        g_hash_table_add(known, (char *)((const Lab *)site->labs->pdata[i])->account);
    return g_steal_pointer(&known);
}

static bool differ_in_numbers_only(const char *one, const char *other)
{
    for (;; one++, other++) {
        one += strspn(one, G_CSET_DIGITS);
        other += strspn(other, G_CSET_DIGITS);
        if (*one != *other || !*one)
            return *one == *other;
    }
}

const char *lab_mistyped_as(const char *name, const char *const *labs)
{
    for (; *labs; labs++)
        if (text_slips(name, *labs) == 1 && !differ_in_numbers_only(name, *labs))
            return *labs;
    return NULL;
}

const char *known_lab(GHashTable *known, Books *books, const char *name, GError **error)
{
    const char *account = site_lab(books->site, name)->account;
    const char *listed = g_hash_table_lookup(known, account);
    if (listed)
        return listed;
    bool has_run = false;
    if (!store_has_lab(books->store, account, &has_run, error))
        return NULL;
    if (has_run)
        return account;
    g_autofree const char **labs = (const char **)g_hash_table_get_keys_as_array(known, NULL);
    g_autofree char *near = text_suggestion(name, labs);
    return fail_null(
        error, "the lab '%s' is not in labs.csv, the shares or any dump%s%s add it to labs.csv",
        name, near, *near ? " If it is a new lab," : "; correct it, or");
}
