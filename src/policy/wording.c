/* wording.c - the text of a tariff's labels, and of refusals. */
#include "policy/wording.h"

#include <math.h>

const char *interned(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return g_intern_string(text);
}

const char *base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

NumberText weight_text(double weight)
{
    return number_trimmed((Amount)round(weight * 1e9), 9);
}

bool refusal_fail(PriceRefusal refusal, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "%s\n%s", refusal.cause, refusal.remedy);
    g_string_replace(text, "\n", "\n  ", 0);
    return fail(error, "%s", text->str);
}
