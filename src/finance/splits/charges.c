/* charges.c - a bill grouped by the keys that its lines have. */
#include "fairbill/finance/charges.h"

#include "finance/splits/charge_rows.h"

static const char *other_label(const BillLine *line)
{
    if (line->kind != LINE_ENTRY)
        return line->kind == LINE_ADJUSTMENT ? "(adjustments)" : "(billed later)";
    if (!*line->entry.job || line->entry.amount > 0)
        return "(entries)";
    g_autofree char *label = g_strdup_printf("(refund of %s)", line->entry.job);
    return g_intern_string(label);
}

static const char *line_label(const BillLine *line, GroupKey key)
{
    switch (key) {
    case KEY_LAB:
        return line->account;
    case KEY_DEPARTMENT:
        return line->department;
    case KEY_FUND:
        return line->fund;
    case KEY_MONTH:
        return g_intern_string(period_name(period_month(line->month, 0)).text);
    default:
        return other_label(line);
    }
}

static int by_labels(const void *left, const void *right, void *context)
{
    const Grouping *grouping = context;
    const BillLine *a = *(const BillLine *const *)left, *b = *(const BillLine *const *)right;
    int order = 0;
    for (size_t i = 0; order == 0 && i < grouping->count; i++)
        order = grouping->keys[i] == KEY_MONTH
                    ? a->month - b->month
                    : strcmp(line_label(a, grouping->keys[i]), line_label(b, grouping->keys[i]));
    return order;
}

/* The sort is stable, so each row's lines stay in order of account. */
Charges *bill_charges(const Bill *bill, const Grouping *grouping, bool in_hours)
{
    Charges *charges = g_new(Charges, 1);
    *charges = (Charges){.grouping = *grouping,
                         .bill = bill,
                         .rows = g_array_new(false, false, sizeof(ChargeRow)),
                         .lines = g_ptr_array_sized_new(bill->lines->len)};
    for (size_t i = 0; i < bill->lines->len; i++)
        g_ptr_array_add(charges->lines, (BillLine *)bill_line(bill, i));
    g_ptr_array_sort_with_data(charges->lines, by_labels, &charges->grouping);
    const BillLine *const *lines = (const BillLine *const *)charges->lines->pdata;
    for (size_t at = 0; at < bill->lines->len;) {
        ChargeRow row = {.lines = &lines[at]};
        for (size_t i = 0; i < grouping->count; i++)
            row.labels[i] = line_label(lines[at], grouping->keys[i]);
        for (; at < bill->lines->len && by_labels(row.lines, &lines[at], &charges->grouping) == 0;
             at++) {
            Due due = due_as_printed(&lines[at]->due, in_hours);
            due_add(&row.due, &due);
            row.adjustments += lines[at]->kind == LINE_ADJUSTMENT ? due.net : 0;
            row.line_count++;
        }
        g_array_append_val(charges->rows, row);
        due_add(&charges->total.due, &row.due);
        charges->total.adjustments += row.adjustments;
    }
    charges->count = charges->rows->len;
    return charges;
}

void charges_free(Charges *charges)
{
    if (!charges)
        return;
    totals_free(charges->usage);
    g_array_unref(charges->rows);
    g_ptr_array_unref(charges->lines);
    bill_free(charges->own_bill);
    bill_free(charges->own_lines);
    g_free(charges);
}

void charge_sums_add(TotalsRow *row, const Due *due)
{
    for (int i = 0; i < DEDUCTIONS; i++)
        row->sums[i] += due->less[i];
    row->sums[SUM_NET] += due->net;
    row->sums[SUM_BILLING] += due->billing;
}

static Due due_of_sums(const TotalsRow *row)
{
    Due due = {.billing = row->sums[SUM_BILLING], .net = (Money)row->sums[SUM_NET]};
    for (int i = 0; i < DEDUCTIONS; i++)
        due.less[i] = (Money)row->sums[i];
    due.list = due.net + due_deducted(&due);
    return due;
}

void charges_take_usage(Charges *charges, Totals *usage)
{
    Due sum = due_of_sums(usage->total);
    due_add(&charges->total.due, &sum);
    charges->usage = usage;
    charges->count += usage->count;
}

ChargeRow charges_row(const Charges *charges, size_t row)
{
    size_t of_usage = charges->usage ? charges->usage->count : 0;
    if (row == charges->count)
        return charges->total;
    if (row >= of_usage)
        return g_array_index(charges->rows, ChargeRow, row - of_usage);
    const TotalsRow *usage = totals_row(charges->usage, row);
    ChargeRow found = {.due = due_of_sums(usage)};
    for (size_t i = 0; i < charges->grouping.count; i++)
        found.labels[i] = usage->labels[i];
    return found;
}
