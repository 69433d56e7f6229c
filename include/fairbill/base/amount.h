/* amount.h - exact rates, sums and money, and their spellings. */
#pragma once

#include "fairbill/base/error.h"

enum {
    MILLION = 1000000,
    SECONDS_PER_HOUR = 3600,
    SECONDS_PER_DAY = 86400,
};

/* Millionths of a billing unit. */
typedef int64_t Rate;
/* Millionths of a billing, core or GPU second. One large month overflows 64 bits. Aligned to 16
 * bytes, it would pad each of the many small structs that hold a sum. */
__extension__ typedef __int128 Amount __attribute__((aligned(8)));
/* Whole minor units of the site's currency, such as cents. */
typedef int64_t Money;

static inline Amount amount_of(Rate rate, int64_t seconds)
{
    return (Amount)rate * seconds;
}

static inline double amount_hours(Amount amount)
{
    return (double)amount / ((double)MILLION * SECONDS_PER_HOUR);
}

/* To the nearest; the figure must fit. */
Amount amount_of_hours(double hours);
/* The amount that is 10^-decimals hours, for up to six. */
Amount amount_hour_step(int decimals);

/* 0 where the whole is. */
static inline double fraction_of(Amount part, Amount whole)
{
    return whole == 0 ? 0 : (double)part / (double)whole;
}

/* Less than, equal to or more than 0, as strcmp. */
static inline int compare_numbers(Amount one, Amount other)
{
    return (one > other) - (one < other);
}

/* To the nearest, halves away from zero. The divisor is positive. */
Amount amount_divide(Amount dividend, Amount divisor);

/* A number's text, returned by value so that it can go straight into a format:
 * printf("%s hours", number_grouped(hours, 0).text). */
typedef struct {
    char text[64];
} NumberText;

/* `scaled` / 10^decimals: "1234.50" or, grouped, "1,234.50". */
NumberText number_scaled(Amount scaled, int decimals, bool grouped);
/* The same for machines, with no trailing zeros: "1234.5". */
NumberText number_trimmed(Amount scaled, int decimals);
/* value x 10^decimals, to the nearest. */
Amount number_round(double value, int decimals);
/* Rounded for people: "1,234.5". */
NumberText number_grouped(double value, int decimals);

/* "1,234" */
static inline NumberText number_whole(Amount count)
{
    return number_scaled(count, 0, true);
}

/* Whole text as a number within [least, most], in the C locale. The caller adds the place. */
bool integer_parse(const char *text, int64_t least, int64_t most, int64_t *value, GError **error);
bool number_parse(const char *text, double least, double most, double *value, GError **error);
/* Exactly, as value x 10^decimals; more decimals than that are an error. */
bool decimal_parse(const char *text, int decimals, int64_t *scaled, GError **error);
