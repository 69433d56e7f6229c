/* budget_mail.c - warnings to labs that have used 75, 90 or 100% of their awards. */
#include "fairbill/mail/budget_mail.h"

#include "fairbill/report/budget.h"
#include "fairbill/report/scope.h"
#include "fairbill/store/deliveries.h"

static const char *const unit_names[AWARD_UNITS] = {"hours", "money"};

/* The highest that was reached, or 0. */
static int mark_of(const AwardBalance *balance)
{
    static const int marks[] = {100, 90, 75};
    for (size_t i = 0; i < G_N_ELEMENTS(marks); i++)
        if (balance->used * 100 >= balance->granted * marks[i])
            return marks[i];
    return 0;
}

static const Award *award_of(const AwardBalance *balance, unsigned index)
{
    return &g_array_index(balance->awards, Award, index);
}

/* By the awards that begin on a day, in billing seconds or minor units. */
static int64_t granted_from(const AwardBalance *balance, Day first)
{
    Amount sum = 0;
    for (unsigned i = 0; i < balance->awards->len; i++)
        sum += award_of(balance, i)->days.first == first ? award_of(balance, i)->granted : 0;
    return (int64_t)(balance->unit == IN_HOURS ? sum / MILLION : sum);
}

/* What is kept of a warning, such as "hours 90 2026-10-01=118800000". */
static char *record_of(const AwardBalance *balance)
{
    GString *text = g_string_new(unit_names[balance->unit]);
    g_string_append_printf(text, " %d", mark_of(balance));
    for (unsigned i = 0; i < balance->awards->len; i++) {
        Day first = award_of(balance, i)->days.first;
        g_string_append_printf(text, " %s=%" G_GINT64_FORMAT, day_iso(first).text,
                               granted_from(balance, first));
    }
    return g_string_free(text, false);
}

/* An award that ends, shrinks or is extended is no top-up. */
static bool says_as_much(const char *record, const AwardBalance *balance)
{
    Words unit = words_of("%s ", unit_names[balance->unit]);
    if (!g_str_has_prefix(record, unit.text) ||
        g_ascii_strtoll(record + strlen(unit.text), NULL, 10) < mark_of(balance))
        return false;
    for (unsigned i = 0; i < balance->awards->len; i++) {
        Day first = award_of(balance, i)->days.first;
        Words key = words_of(" %s=", day_iso(first).text);
        const char *found = strstr(record, key.text);
        if (!found ||
            g_ascii_strtoll(found + strlen(key.text), NULL, 10) < granted_from(balance, first))
            return false;
    }
    return true;
}

typedef struct {
    const Site *site;
    const char *account;
    const AwardBalance *balance;
    bool told;
} Search;

/* The lab may have been renamed since. */
static void see_record(const char *lab, const char *record, void *context)
{
    Search *search = context;
    search->told |= g_str_equal(site_lab(search->site, lab)->account, search->account) &&
                    says_as_much(record, search->balance);
}

/* Leaves the letter with the addresses to which it is news. */
static bool choose_addresses(Letter *letter, const Site *site, Store *store,
                             const AwardBalance *balance, GError **error)
{
    letter->chosen = g_ptr_array_new();
    for (const char *const *address = letter->addresses; *address; address++) {
        Delivery delivery = {.audience = letter_kind_name(LETTER_BUDGET), letter->lab, *address};
        Search search = {site, letter->lab, balance, false};
        if (!store_each_stated(store, &delivery, see_record, &search, error))
            return false;
        if (!search.told)
            g_ptr_array_add(letter->chosen, (char *)*address);
    }
    g_ptr_array_add(letter->chosen, NULL);
    letter->addresses = (const char *const *)letter->chosen->pdata;
    return true;
}

static void set_owned(Letter *letter, const char *field, char *value)
{
    letter_set(letter, field, value);
    g_free(value);
}

static Letter *warning_new(const Site *site, const Budgets *budgets, const Lab *lab,
                           const AwardBalance *balance)
{
    Letter *letter = letter_new(site, LETTER_BUDGET, balance->span, lab);
    letter->stated = record_of(balance);
    letter->topic = g_strdup_printf("%s-%d-%08x", unit_names[balance->unit], mark_of(balance),
                                    g_str_hash(letter->stated));
    Amount percent = balance->used * 100 / balance->granted;
    letter_set(letter, "used", percent < 100 ? words_of("%d%%", (int)percent).text : "all");
    letter_set(letter, "budget", balance->prepaid ? "prepaid balance" : "compute budget");
    letter_set(letter, "day", day_words(MIN(balance->as_of, balance->span.last)).text);
    set_owned(letter, "balance", balance_lead(budgets, balance));
    set_owned(letter, "outlook", balance_outlook(budgets, balance));
    set_owned(letter, "awards", balance_awards(budgets, balance));
    const char *contact = report_contact(site);
    set_owned(letter, "ask",
              contact
                  ? g_strdup_printf("To ask for more, or about these figures, contact %s.", contact)
                  : g_strdup(""));
    return letter;
}

GPtrArray *budget_warnings(const Site *site, Store *store, const Budgets *budgets,
                           const GPtrArray *labs, GError **error)
{
    g_autoptr(GPtrArray) letters = g_ptr_array_new_with_free_func((GDestroyNotify)letter_free);
    for (unsigned i = 0; i < labs->len; i++)
        for (AwardUnit unit = 0; unit < AWARD_UNITS; unit++) {
            const LabBudget *lab = labs->pdata[i];
            const AwardBalance *balance = lab->balances[unit];
            if (!balance || !mark_of(balance) || balance->span.last < budgets->period.last)
                continue;
            g_autoptr(Letter) letter = warning_new(site, budgets, lab->lab, balance);
            if (!choose_addresses(letter, site, store, balance, error))
                return NULL;
            if (*letter->addresses || !*lab->lab->emails)
                g_ptr_array_add(letters, g_steal_pointer(&letter));
        }
    return g_steal_pointer(&letters);
}
