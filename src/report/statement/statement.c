/* statement.c - the order of a lab's statement: four answers on page one, then the tables. */
#include "fairbill/report/payback.h"
#include "report/statement/parts.h"
#include "report/waste_blocks.h"

static const char *contact_of(const Site *site)
{
    const char *contact = report_contact(site);
    /* A site with no name of its own goes by its cluster's, which nobody can ask. */
    bool is_named = *site->name && !g_str_equal(site->name, site->cluster);
    return contact ? contact : is_named ? site->name : "those who run the cluster";
}

void statement_write_contact(const Statement *statement, Draft *draft)
{
    const char *contact = contact_of(statement->scope->site);
    say(draft->rest, "Questions? Ask %s%s", contact, g_str_has_suffix(contact, ".") ? "" : ".");
}

static void add_offer_of_help(const Statement *statement, Document *document)
{
    g_autofree char *text = g_strdup_printf(
        "Ask %s for help in getting work onto the cluster, or if you expected to see jobs here.",
        contact_of(statement->scope->site));
    document_add_callout(document, "Need a hand?", &(Remark){NULL, text}, 1);
}

static Document *open_statement(const Statement *statement)
{
    const Lab *lab = statement->lab->standing->lab;
    const char *parts[] = {strcmp(lab->name, lab->account) != 0 ? lab->account : "", lab->pi,
                           lab->department};
    g_autoptr(GString) subtitle = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        if (*parts[i])
            g_string_append_printf(subtitle, "%s%s", subtitle->len ? "  ·  " : "", parts[i]);
    ReportScope scope = *statement->scope;
    scope.policy = NULL; /* the notes name it, which leaves the footer room for whom to ask */
    return report_document_new(
        &scope, statement_is_for_year(statement) ? "Summary of compute use" : "Compute statement",
        lab->name, subtitle->len ? subtitle->str : NULL);
}

/* Only the lab's own runaways concern it. */
static void add_cautions(const Statement *statement, Document *document)
{
    Coverage coverage = *statement->scope->coverage;
    coverage.runaways = statement->lab->runaways;
    ReportScope scope = *statement->scope;
    scope.coverage = &coverage;
    report_add_cautions(&scope, document);
}

static void add_month(const Statement *statement, Document *document)
{
    g_auto(Advice) advice = advice_of(statement);
    cost_add(statement, document);
    bool has_balance = balance_add(statement, document);
    g_autoptr(Table) receipt = receipt_table(statement);
    queue_add(statement, has_balance && (receipt || advice.habits > 0), document);
    advice_add(&advice, document);
    document_end_front(document);

    details_add_partitions(statement, document);
    cost_add_change(statement, document);
    details_add_sub_accounts(statement, document);
    details_add_members(statement, document);
    waste_add_habits(statement_waste(statement), advice.habits, statement->scope->site,
                     statement->bill, document);
    details_add_jobs(statement, document);
    receipt_add_details(statement, document);
    payback_add_to_statement(statement->payback, statement_account(statement), document);
    if (statement->comparison)
        comparison_add_to_statement(statement->comparison, statement_account(statement), document);
    rates_add(statement, document);
    notes_add(statement, &advice, document);
}

Document *statement_document(const Statement *statement)
{
    Document *document = open_statement(statement);
    g_auto(Draft) contact = draft_new();
    statement_write_contact(statement, &contact);
    document_open_footer(document, contact.rest->str);
    add_cautions(statement, document);
    if (statement_is_for_year(statement))
        year_add(statement, document);
    else
        add_month(statement, document);
    if (statement->lab->standing->usage.runs == 0)
        add_offer_of_help(statement, document);
    return document;
}
