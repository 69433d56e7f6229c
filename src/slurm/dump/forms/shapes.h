/* shapes.h - whether a piece of a row could be the value of a column. */
#pragma once

#include "slurm/dump/forms/columns.h"

static inline bool shape_holds_commas(Shape shape)
{
    return shape >= SHAPE_JOB;
}

/* A value that was not split. */
bool shape_fits(Shape shape, Text text);

/* A value that --delimiter=, may have split, taken one item at a time. Start from {shape}. */
typedef struct {
    Shape shape;
    Text text; /* so far */
    bool in_brackets;
    unsigned sizes; /* which of cpu, node, mem and billing it has named */
} ItemList;

/* False if the value cannot go on with this item. */
bool item_list_add(ItemList *list, Text item);
bool item_list_is_whole(const ItemList *list);
