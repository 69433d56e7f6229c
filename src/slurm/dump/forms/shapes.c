/* shapes.c - whether a piece of a row could be the value of a column. */
#include "slurm/dump/forms/shapes.h"

#include "slurm/dump/times/clock.h"
#include "slurm/scan.h"

static const char *const size_names[] = {"cpu=", "node=", "mem=", "billing="};
enum { CPU_AND_NODE = 3 }; /* every allocation names the first two */
static const char *const other_tres[] = {"gres/", "license/", "energy=", "bb/",
                                         "fs/",   "ic/",      "vmem=",   "pages="};

static bool is_figure(Text text)
{
    return text.length == 0 || text_equals(text, "Unknown") || text_equals(text, "INVALID") ||
           (is_digit(text.data[0]) && !text_holds(text, "[") && !text_holds(text, "]"));
}

/* Slurm adds states, so any word in capitals will do. */
static bool is_state(Text text)
{
    size_t length = 0;
    while (length < text.length && (g_ascii_isupper(text.data[length]) || text.data[length] == '_'))
        length++;
    Text rest = text_after(text, length);
    return (length > 2 && (rest.length == 0 || take_prefix(&rest, " by "))) ||
           text_equals(text, "?");
}

bool shape_fits(Shape shape, Text text)
{
    int64_t seconds = 0;
    if (shape != SHAPE_FREE && text_holds(text, "\n"))
        return false;
    switch (shape) {
    case SHAPE_BLANK:
        return text.length == 0;
    case SHAPE_FIGURE:
        return is_figure(text);
    case SHAPE_TIME:
        return text.length > 0 && is_time(text);
    case SHAPE_DURATION:
        return text.length > 0 && duration_read(text, 1, &seconds);
    case SHAPE_LIMIT:
        return duration_read(text, 1, &seconds);
    case SHAPE_STATE:
        return is_state(text);
    case SHAPE_JOB:
        return is_row_id(text);
    case SHAPE_PAIRS:
    case SHAPE_TRES:
        return text.length == 0 || text_holds(text, "=");
    case SHAPE_WORD:
    case SHAPE_WORDS:
        return !text_holds(text, "=");
    default:
        return true;
    }
}

static bool add_tres(ItemList *list, Text item)
{
    for (size_t i = 0; i < G_N_ELEMENTS(size_names); i++)
        if (take_prefix(&item, size_names[i])) {
            bool is_new = !(list->sizes & (1U << i));
            list->sizes |= 1U << i;
            return is_new;
        }
    for (size_t i = 0; i < G_N_ELEMENTS(other_tres); i++)
        if (take_prefix(&item, other_tres[i]))
            return true;
    return false;
}

bool item_list_add(ItemList *list, Text item)
{
    bool is_first = !list->text.data;
    if (!is_first && (item.length == 0 || list->text.length == 0))
        return false;
    if (is_first                   ? !shape_fits(list->shape, item)
        : list->shape == SHAPE_JOB ? !list->in_brackets || text_holds(item, "\n")
                                   : !shape_fits(list->shape, item))
        return false;
    if (list->shape == SHAPE_TRES && item.length > 0 && !add_tres(list, item))
        return false;
    /* Only this tells where one list of usage ends and the next begins. */
    if (list->shape == SHAPE_PAIRS && !is_first &&
        take_prefix(&(Text){item.data, item.length}, "cpu="))
        return false;

    if (is_first)
        list->text.data = item.data;
    list->text.length = (size_t)(item.data + item.length - list->text.data);
    for (size_t i = 0; list->shape <= SHAPE_WORDS && i < item.length; i++)
        if (item.data[i] == '[' || item.data[i] == ']')
            list->in_brackets = item.data[i] == '[';
    return true;
}

bool item_list_is_whole(const ItemList *list)
{
    if (list->shape == SHAPE_TRES)
        return list->text.length == 0 || (list->sizes & CPU_AND_NODE) == CPU_AND_NODE;
    return !list->in_brackets;
}
