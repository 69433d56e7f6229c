/* details.c - a statement's tables of usage: by partition, hardware, member, job and sub-account.
 *
 * Each has a limit, so that no lab gets more than four pages. The CSV file has the rest. */
#include "report/partition_names.h"
#include "report/statement/parts.h"
#include "report/tables/finance/money.h"

enum {
    MOST_PARTITIONS = 5,
    MOST_HARDWARE = 12,
    FEW_JOBS = 3,
    MOST_JOBS = 5,
    MOST_SUB_ACCOUNTS = 3
};
/* Past the first few, a member has a row only with at least 1% of the lab's billing. */
enum { FEW_MEMBERS = 8, MOST_MEMBERS = 20 };

enum { MOST_NAME_CHARACTERS = 24, MOST_JOB_CHARACTERS = 20 };

const char *ending_name(Ending ending)
{
    static const char *const names[ENDING_COUNT] = {
        [ENDING_COMPLETED] = "Completed",       [ENDING_FAILED] = "Failed",
        [ENDING_TIMED_OUT] = "Timed out",       [ENDING_OUT_OF_MEMORY] = "Failed: out of memory",
        [ENDING_CANCELLED] = "Cancelled",       [ENDING_PREEMPTED] = "Preempted or requeued",
        [ENDING_NODE_FAILURE] = "Node failure", [ENDING_STILL_RUNNING] = "Still running",
        [ENDING_OTHER] = "Other or not stated",
    };
    return names[ending];
}

JobIdText job_label(const JobUse *job)
{
    static const char *const marks[] = {
        [JOB_PLAIN] = "", [JOB_ARRAY_TASK] = "_*", [JOB_HET_COMPONENT] = "+*"};
    JobIdText label;
    g_snprintf(label.text, sizeof label.text, "%u%s", job->id.number, marks[job->id.kind]);
    return label;
}

/* What a table's rows have in common. A lab with no GPU hours gets no column for them, and one with
 * no deductions none for the net. */
typedef struct {
    const Statement *statement;
    const Usage *whole;
    GroupKey key;
    bool runs, list, net;
    bool measured; /* use and idle hours follow, in the room of runs and percents */
    Table *table;
} UsageTable;

/* One row, or several that are joined. */
typedef struct {
    Usage usage;
    UsageCost cost;
    Waits waits;
} RowSum;

static UsageTable usage_table_for(const Statement *statement, GroupKey key, const char *title)
{
    Due due = statement_usage_due(statement);
    bool priced = statement->bill->currency && due.list != 0;
    return (UsageTable){statement, &statement->lab->standing->usage,
                        key,       true,
                        priced,    priced && due.net != due.list,
                        false,     table_new(&(Column){.title = title, .implied = true}, 1)};
}

static void add_usage_columns(const UsageTable *rows, const char *list_title)
{
    Table *table = rows->table;
    if (rows->runs)
        table_add_column(table, (Column){.title = "Runs", .type = COLUMN_COUNT});
    if (rows->whole->gpu > 0)
        add_hours_column(table, "GPU", rows->whole->gpu);
    add_hours_column(table, "Core", rows->whole->cpu);
    add_hours_column(table, "Billing", rows->whole->billing);
    if (!rows->measured)
        table_add_column(table, (Column){NULL, "Of lab", COLUMN_PERCENT, .decimals = 1});
    if (rows->list)
        add_money_column(table, rows->statement->bill, NULL, list_title);
    if (rows->net)
        add_money_column(table, rows->statement->bill, NULL, "Net");
}

static void add_usage_cells(const UsageTable *rows, const RowSum *sum)
{
    Table *table = rows->table;
    if (rows->runs)
        table_add_count(table, sum->usage.runs);
    if (rows->whole->gpu > 0)
        table_add_time(table, sum->usage.gpu);
    table_add_time(table, sum->usage.cpu);
    table_add_time(table, sum->usage.billing);
    if (!rows->measured)
        table_add_number(table, rows->whole->billing > 0
                                    ? 100 * fraction_of(sum->usage.billing, rows->whole->billing)
                                    : NAN);
    if (rows->list)
        table_add_money(table, sum->cost.list);
    if (rows->net)
        table_add_money(table, sum->cost.net);
}

static void sum_add(RowSum *sum, const UsageTable *rows, const char *label, const Usage *usage)
{
    const Statement *statement = rows->statement;
    UsageCost cost =
        usage_cost_of(statement->costs, statement_account(statement), rows->key, label);
    usage_add(&sum->usage, usage);
    sum->cost.list += cost.list;
    sum->cost.net += cost.net;
}

/* Of a list of NamedUsage. */
static RowSum sum_named(const UsageTable *rows, const GPtrArray *list, size_t first, size_t end)
{
    RowSum sum = {0};
    for (size_t i = first; i < end; i++) {
        const NamedUsage *named = list->pdata[i];
        sum_add(&sum, rows, named->name, &named->usage);
    }
    return sum;
}

static void add_partition_row(const UsageTable *rows, const char *name, const char *hardware,
                              size_t first, size_t end)
{
    RowSum sum = {0};
    for (size_t i = first; i < end; i++) {
        const PartitionUse *partition = rows->statement->lab->partitions->pdata[i];
        sum_add(&sum, rows, partition->name, &partition->usage);
        waits_add(&sum.waits, &partition->waits);
    }
    table_add_text(rows->table, name);
    table_add_text(rows->table, hardware);
    add_usage_cells(rows, &sum);
    if (sum.waits.runs > 0)
        table_add_time(rows->table, amount_of(MILLION, sum.waits.seconds) / sum.waits.runs);
    else
        table_add_blank(rows->table);
}

void details_add_partitions(const Statement *statement, Document *document)
{
    const GPtrArray *all = statement->lab->partitions;
    if (all->len == 0)
        return;
    UsageTable rows = usage_table_for(statement, KEY_PARTITION, "Partition");
    rows.net = false;
    table_add_column(rows.table, (Column){.title = "Hardware", .muted = true, .implied = true});
    add_usage_columns(&rows, "List");
    table_add_column(rows.table, (Column){NULL, "Wait,", COLUMN_TIME, .decimals = 1});
    size_t named = named_partitions(all, MOST_PARTITIONS);
    for (size_t i = 0; i < named; i++)
        add_partition_row(&rows, partition_label(all->pdata[i]),
                          partition_hardware(all->pdata[i]).text, i, i + 1);
    if (named < all->len)
        add_partition_row(&rows, words_of("%zu others", all->len - named).text, "", named,
                          all->len);
    if (all->len > 1) {
        table_begin_total(rows.table);
        add_partition_row(&rows, "Total", "", 0, all->len);
    }
    document_add_table(document, "Where it went", rows.table);
}

typedef void (*NamedRowAdder)(const UsageTable *rows, const char *name, size_t first, size_t end);

/* The first `named` have a row each. Then come the others as one, and the total. */
static void add_named_rows(const UsageTable *rows, const GPtrArray *list, size_t named,
                           NamedRowAdder add_row)
{
    for (size_t i = 0; i < named; i++)
        add_row(rows, NULL, i, i + 1);
    if (named < list->len)
        add_row(rows, words_of("%s others", number_whole(list->len - named).text).text, named,
                list->len);
    if (list->len > 1) {
        table_begin_total(rows->table);
        add_row(rows, "Total", 0, list->len);
    }
}

static void add_hardware_row(const UsageTable *rows, const char *name, size_t first, size_t end)
{
    const GPtrArray *all = rows->statement->lab->hardware;
    RowSum sum = sum_named(rows, all, first, end);
    table_add_text(rows->table,
                   name ? name
                        : words_hardware(((const NamedUsage *)all->pdata[first])->name).text);
    add_usage_cells(rows, &sum);
}

void details_add_hardware(const Statement *statement, Document *document)
{
    const GPtrArray *all = statement->lab->hardware;
    if (all->len == 0)
        return;
    UsageTable rows = usage_table_for(statement, KEY_HARDWARE, "Hardware");
    add_usage_columns(&rows, "Value");
    add_named_rows(&rows, all, named_partitions(all, MOST_HARDWARE), add_hardware_row);
    document_add_table(document, "Hours by hardware", rows.table);
}

static size_t named_members(const LabFigures *lab)
{
    size_t named = MIN(lab->members->len, FEW_MEMBERS);
    while (named < MIN(lab->members->len, MOST_MEMBERS) &&
           100 * ((const NamedUsage *)lab->members->pdata[named])->usage.billing >=
               MAX(lab->standing->usage.billing, 1))
        named++;
    return named + (named + 1 == lab->members->len);
}

static Words member_label(const Statement *statement, const char *user)
{
    const char *name = site_member_name(statement->scope->site, user);
    if (!g_str_equal(name, user))
        return words_of("%s (%s)", report_short_name(name, MOST_NAME_CHARACTERS, false).text, user);
    return words_of("%s", *user ? user : "(not named)");
}

static void add_use_columns(const UsageTable *rows)
{
    static const char *const titles[RESOURCE_COUNT] = {
        [RESOURCE_CPU] = "Core use", [RESOURCE_MEMORY] = "Memory use", [RESOURCE_GPU] = "GPU use"};
    const Efficiency *all = &statement_waste(rows->statement)->sum.use;
    for (Resource resource = 0; resource < RESOURCE_COUNT; resource++)
        if (all->held[resource] > 0)
            table_add_column(rows->table, (Column){NULL, titles[resource], .type = COLUMN_PERCENT});
    if (efficiency_knows_idle(all))
        add_hours_column(rows->table, "Idle billing", rows->whole->billing);
}

const Efficiency *member_efficiency(const Statement *statement, const char *user)
{
    const LabWaste *waste = statement_waste(statement);
    for (unsigned i = 0; waste && i < waste->members->len; i++) {
        const NamedWaste *member = waste->members->pdata[i];
        if (g_str_equal(member->name, user))
            return &member->use;
    }
    return NULL;
}

/* What was not measured is blank, never 0. */
static void add_use_cells(const UsageTable *rows, size_t first, size_t end)
{
    const Efficiency *all = &statement_waste(rows->statement)->sum.use;
    Efficiency sum = {0};
    for (size_t i = first; i < end; i++) {
        const NamedUsage *member = rows->statement->lab->members->pdata[i];
        const Efficiency *use = member_efficiency(rows->statement, member->name);
        if (use)
            efficiency_add(&sum, use);
    }
    for (Resource resource = 0; resource < RESOURCE_COUNT; resource++)
        if (all->held[resource] > 0)
            table_add_number(rows->table, 100 * efficiency_part(&sum, resource));
    if (efficiency_knows_idle(&sum))
        table_add_time(rows->table, sum.idle);
    else if (efficiency_knows_idle(all))
        table_add_blank(rows->table);
}

static void add_member_row(const UsageTable *rows, const char *name, size_t first, size_t end)
{
    const GPtrArray *all = rows->statement->lab->members;
    const NamedUsage *member = all->pdata[first];
    RowSum sum = sum_named(rows, all, first, end);
    table_add_text(rows->table, name ? name : member_label(rows->statement, member->name).text);
    add_usage_cells(rows, &sum);
    if (rows->measured)
        add_use_cells(rows, first, end);
}

void details_add_members(const Statement *statement, Document *document)
{
    const LabFigures *lab = statement->lab;
    if (lab->members->len == 0)
        return;
    UsageTable rows = usage_table_for(statement, KEY_USER, "Member");
    bool year = statement_is_for_year(statement);
    rows.measured = statement_waste(statement) && !year;
    rows.runs = !rows.measured;
    add_usage_columns(&rows, year ? "Value" : "List");
    if (rows.measured)
        add_use_columns(&rows);
    size_t named = named_members(lab);
    add_named_rows(&rows, lab->members, named, add_member_row);
    document_add_table(document, "Members", rows.table);
    if (named < lab->members->len)
        document_add_note(document,
                          "The CSV file that comes with this statement has every member.");
}

Money job_list_price(const Statement *statement, const JobUse *job)
{
    return llround(amount_hours(job->usage.billing) *
                   statement_list_price(statement, job->partition));
}

/* Those with at least 1% of the lab's billing. Habits name jobs too, and say more of them. */
static size_t listed_jobs(const Statement *statement)
{
    const LabFigures *lab = statement->lab;
    const LabWaste *waste = statement_waste(statement);
    size_t most = waste && waste->habit_count > MOST_FINDINGS ? FEW_JOBS : MOST_JOBS;
    size_t count = 0;
    while (count < MIN(lab->largest_count, most) &&
           100 * lab->largest[count].usage.billing >= MAX(lab->standing->usage.billing, 1))
        count++;
    return count;
}

void details_add_jobs(const Statement *statement, Document *document)
{
    const LabFigures *lab = statement->lab;
    size_t count = listed_jobs(statement);
    if (count == 0)
        return;
    bool named = false, grouped = false;
    for (const JobUse *job = lab->largest; job < lab->largest + count; job++) {
        named |= job->name[0] != '\0';
        grouped |= job->usage.runs > 1;
    }
    UsageTable rows = usage_table_for(statement, KEY_JOB, "Job");
    rows.net = false;
    rows.runs = grouped;
    if (named)
        table_add_column(rows.table, (Column){.title = "Name", .muted = true, .implied = true});
    table_add_column(rows.table, (Column){.title = "Member"});
    table_add_column(rows.table, (Column){.title = "Partition"});
    add_usage_columns(&rows, statement_has_one_price(statement) ? "List" : "About");
    for (const JobUse *job = lab->largest; job < lab->largest + count; job++) {
        table_add_text(rows.table, job_label(job).text);
        if (named)
            table_add_text(rows.table,
                           report_short_name(job->name, MOST_JOB_CHARACTERS, false).text);
        table_add_text(rows.table,
                       report_short_name(site_member_name(statement->scope->site, job->user),
                                         MOST_NAME_CHARACTERS, false)
                           .text);
        table_add_text(rows.table, job->partition ? job->partition : "(several)");
        add_usage_cells(&rows, &(RowSum){job->usage, .cost.list = job_list_price(statement, job)});
    }
    document_add_table(document, "Largest jobs", rows.table);
}

static int larger_standing_first(const void *left, const void *right)
{
    Amount a = (*(const LabStanding *const *)left)->usage.billing;
    Amount b = (*(const LabStanding *const *)right)->usage.billing;
    return compare_numbers(b, a);
}

void details_add_sub_accounts(const Statement *statement, Document *document)
{
    const LabFigures *lab = statement->lab;
    Usage all = lab->standing->usage;
    g_autoptr(GPtrArray) below = g_ptr_array_copy(lab->below, NULL, NULL);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_sort(below, larger_standing_first);
    for (unsigned i = 0; i < below->len; i++) {
        const LabStanding *standing = below->pdata[i];
        usage_add(&all, &standing->usage);
        if (standing->usage.billing > 0)
            g_ptr_array_add(names, g_strdup_printf("%s (%s)", standing->lab->account,
                                                   words_hours(standing->usage.billing).text));
    }
    if (names->len == 0)
        return;
    g_autofree char *list =
        words_list((const char *const *)names->pdata, names->len, MOST_SUB_ACCOUNTS);
    g_autofree char *text =
        g_strdup_printf("With %s, which no other figure here includes, the roll-up is %s.", list,
                        words_billing_hours(all.billing).text);
    document_add_paragraph(document, (Remark){"Sub-accounts.", text});
}
