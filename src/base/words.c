/* words.c - figures as reports and messages word them. */
#include "fairbill/base/words.h"

#include <math.h>
#include <string.h>

Words words_of(const char *format, ...)
{
    Words words;
    va_list arguments;
    va_start(arguments, format);
    int length = g_vsnprintf(words.text, sizeof words.text, format, arguments);
    va_end(arguments);
    if (length >= (int)sizeof words.text) {
        const char *end;
        g_utf8_validate_len(words.text, sizeof words.text - sizeof "…", &end);
        memcpy(words.text + (end - words.text), "…", sizeof "…");
    }
    return words;
}

int words_hours_decimals(Amount amount)
{
    double hours = fabs(amount_hours(amount));
    return hours >= 100 || amount == 0 ? 0 : hours >= 1 ? 1 : 2;
}

Words words_hours(Amount amount)
{
    int decimals = words_hours_decimals(amount);
    Amount steps = amount_divide(amount, amount_hour_step(decimals));
    if (steps == 0 && amount > 0)
        return words_of("<0.01");
    return words_of("%s", number_scaled(steps, decimals, true).text);
}

Words words_billing_hours(Amount amount)
{
    return words_of("%s billing hours", words_hours(amount).text);
}

Words words_percent(double fraction)
{
    double percent = 100 * fraction;
    if (percent > 0 && percent < 0.0005)
        return words_of("<0.001%%");
    int decimals = percent == 0 ? 0 : fabs(percent) < 0.1 ? 3 : fabs(percent) < 1 ? 2 : 1;
    return words_of("%s%%", number_grouped(percent, decimals).text);
}

Words words_rough_percent(double fraction)
{
    double percent = 100 * fraction;
    if (percent > 0 && percent < 0.05)
        return words_of("under 0.1%%");
    if (percent >= 99.5 && percent < 100)
        return words_of("over 99%%");
    int decimals = percent != 0 && fabs(percent) < 0.95 ? 1 : 0;
    return words_of("%s%%", number_grouped(percent, decimals).text);
}

Words words_ratio(double ratio)
{
    if (ratio > 0 && ratio < 0.005)
        return words_of("<0.01");
    int decimals = ratio == 0 || ratio >= 9.95 ? 0 : ratio < 0.095 ? 2 : 1;
    return words_of("%s", number_grouped(ratio, decimals).text);
}

int words_decimals(double number)
{
    int64_t millionths = llround(fmod(number, 1) * MILLION);
    int decimals = 6;
    for (; decimals > 0 && millionths % 10 == 0; decimals--)
        millionths /= 10;
    return decimals;
}

Words words_number(double number)
{
    return words_of("%s", number_grouped(number, words_decimals(number)).text);
}

Words words_money(Money money, const char *currency, int decimals)
{
    return words_of("%s%s%s", currency ? currency : "", currency ? " " : "",
                    number_scaled(money, decimals, true).text);
}

Words words_count(int64_t count, const char *one, const char *many)
{
    return words_of("%s %s", number_whole(count).text, count == 1 ? one : many);
}

Words words_change(double now, double before)
{
    if (now == before)
        return words_of("unchanged");
    if (before == 0)
        return words_of("up from none");
    double change = now / before - 1;
    if (fabs(change) < 0.005)
        return words_of("about level");
    if (change >= 9)
        return words_of("up %s-fold", words_ratio(now / before).text);
    return words_of("%s %s", change > 0 ? "up" : "down", words_rough_percent(fabs(change)).text);
}

Words words_duration(int64_t seconds)
{
    static const struct {
        const char *one, *many;
        int64_t seconds;
    } units[] = {{"day", "days", SECONDS_PER_DAY},
                 {"hour", "hours", SECONDS_PER_HOUR},
                 {"minute", "minutes", 60}};

    for (size_t i = 0; i < G_N_ELEMENTS(units); i++)
        if (seconds > 0 && seconds % units[i].seconds == 0)
            return words_count(seconds / units[i].seconds, units[i].one, units[i].many);
    return words_count(seconds, "second", "seconds");
}

Words words_day(Day day)
{
    Date date = day_to_date(day);
    return words_of("%d %s", date.day, month_name(date.month));
}

Words words_short_day(Day day)
{
    return words_of("%d %s", day_to_date(day).day, words_short_month(day).text);
}

Words words_short_month(Day day)
{
    return words_of("%.3s", month_name(day_to_date(day).month));
}

Words words_hardware(const char *hardware)
{
    Words words = words_of("%s", hardware);
    for (char *part = words.text; *part; part += strspn(part, "-+")) {
        size_t length = strcspn(part, "-+");
        bool is_word = part == words.text && length > 3 && strcspn(part, "0123456789") >= length;
        for (size_t i = 0; i < (is_word ? 1 : length); i++)
            part[i] = g_ascii_toupper(part[i]);
        part += length;
    }
    return words;
}

char *words_list(const char *const *items, size_t count, size_t most)
{
    GString *list = g_string_new(NULL);
    size_t named = MIN(count, most);
    for (size_t i = 0; i < named; i++) {
        if (i > 0)
            g_string_append(list, i + 1 == count ? " and " : ", ");
        g_string_append(list, items[i]);
    }
    if (named < count)
        g_string_append_printf(list, " and %zu more", count - named);
    return g_string_free(list, false);
}
