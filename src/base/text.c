/* text.c - help with people's words. */
#include "fairbill/base/text.h"

enum {
    LONGEST_FILE_NAME = 180,
    LONGEST_SUGGESTION = 63,
};

static int compare_strings(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

void strings_sort(GPtrArray *strings)
{
    g_ptr_array_sort(strings, compare_strings);
}

/* GLib takes these for valid, but cairo refuses a whole page for one, and XML a whole workbook. */
static bool is_noncharacter(gunichar letter)
{
    return (letter >= 0xfdd0 && letter <= 0xfdef) || (letter & 0xfffe) == 0xfffe;
}

char *text_printable(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    GString *printable = g_string_sized_new(strlen(valid));
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        gunichar letter = g_utf8_get_char(at);
        if (g_unichar_iscntrl(letter) || letter == 0x2028 || letter == 0x2029)
            letter = ' ';
        g_string_append_unichar(printable, is_noncharacter(letter) ? 0xfffd : letter);
    }
    return g_string_free(printable, false);
}

size_t text_width(const char *text)
{
    size_t width = 0;
    for (; *text; text = g_utf8_next_char(text)) {
        gunichar letter = g_utf8_get_char(text);
        width += letter < 0x80                   ? 1
                 : g_unichar_iszerowidth(letter) ? 0
                                                 : 1 + g_unichar_iswide(letter);
    }
    return width;
}

char *text_wrap(const char *text, size_t width, int indent)
{
    g_auto(GStrv) words = g_strsplit(text, " ", -1);
    GString *wrapped = g_string_new(NULL);
    size_t column = 0;
    for (char **word = words; *word; word++) {
        size_t length = text_width(*word);
        if (word > words && column + 1 + length > width) {
            g_string_append_printf(wrapped, "\n%*s", indent, "");
            column = 0;
        } else if (word > words) {
            g_string_append_c(wrapped, ' ');
            column++;
        }
        g_string_append(wrapped, *word);
        column += length;
    }
    return g_string_free(wrapped, false);
}

char *text_file_name(const char *name)
{
    GString *safe = g_string_new(NULL);
    /* A leading dot would hide the file, and a leading dash would make it an option. */
    if (*name == '.' || *name == '-')
        g_string_printf(safe, "%%%02X", *name++);
    g_string_append_uri_escaped(safe, name, "@+", true);
    if (safe->len == 0)
        g_string_assign(safe, "(none)");
    if (safe->len > LONGEST_FILE_NAME) {
        g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, safe->str, -1);
        const char *cut = g_utf8_find_prev_char(safe->str, safe->str + LONGEST_FILE_NAME);
        g_string_append_printf(g_string_truncate(safe, cut - safe->str), "=%.16s", digest);
    }
    return g_string_free(safe, false);
}

size_t text_slips(const char *one, const char *other)
{
    size_t rows = strlen(one), columns = strlen(other);
    if (rows > LONGEST_SUGGESTION || columns > LONGEST_SUGGESTION)
        return SIZE_MAX;
    unsigned char cost[LONGEST_SUGGESTION + 1][LONGEST_SUGGESTION + 1];
    for (size_t i = 0; i <= rows; i++)
        for (size_t j = 0; j <= columns; j++) {
            int least = (int)(i + j);
            if (i > 0 && j > 0) {
                bool differ = g_ascii_tolower(one[i - 1]) != g_ascii_tolower(other[j - 1]);
                least = MIN(MIN(cost[i - 1][j], cost[i][j - 1]) + 1, cost[i - 1][j - 1] + differ);
            }
            if (i > 1 && j > 1 && one[i - 1] == other[j - 2] && one[i - 2] == other[j - 1])
                least = MIN(least, cost[i - 2][j - 2] + 1);
            cost[i][j] = (unsigned char)least;
        }
    return cost[rows][columns];
}

char *text_suggestion(const char *word, const char *const *choices)
{
    /* In half letters: a word cut short or run on ranks between one slip and two. */
    const size_t prefix_cost = 3;
    const char *best = NULL;
    size_t best_cost = 2 * (strlen(word) / 4 + 2);
    for (; *choices; choices++) {
        size_t cost = 2 * MIN(text_slips(word, *choices), best_cost);
        if (MIN(strlen(word), strlen(*choices)) >= 3 &&
            (g_str_has_prefix(*choices, word) || g_str_has_prefix(word, *choices)))
            cost = MIN(cost, prefix_cost);
        if (cost < best_cost) {
            best = *choices;
            best_cost = cost;
        }
    }
    return best ? g_strdup_printf("; did you mean '%s'?", best) : g_strdup("");
}

GStrv text_match(const char *text, const char *pattern, GRegexCompileFlags flags)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, flags, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(regex, text, 0, &match) ? g_match_info_fetch_all(match) : NULL;
}
