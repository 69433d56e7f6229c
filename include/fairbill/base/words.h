/* words.h - figures as reports and messages word them. */
#pragma once

#include "fairbill/base/amount.h"
#include "fairbill/base/calendar.h"

/* Returned by value, so that it can go straight into a format. */
typedef struct {
    char text[112];
} Words;

/* Text that does not fit ends in an ellipsis. */
Words words_of(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* The decimals that suit so many hours: none from 100 up. Give a table's column those of its total,
 * and the two agree. */
int words_hours_decimals(Amount amount);
Words words_hours(Amount amount);         /* "1,284,300", "12.5", "<0.01" */
Words words_billing_hours(Amount amount); /* "1,284,300 billing hours" */

/* Of a fraction: "23.7%", "0.083%", "<0.001%". */
Words words_percent(double fraction);
/* The same for prose: "13%", "0.4%"; never "100%" for less than all. */
Words words_rough_percent(double fraction);
/* "1.4", "0.06", "23" */
Words words_ratio(double ratio);
/* The decimals that it needs, up to six, and the number with them: "836.5", "2" */
int words_decimals(double number);
Words words_number(double number);

/* "USD 1,234.50"; the figure alone where `currency` is NULL. */
Words words_money(Money money, const char *currency, int decimals);
/* "1 run", "1,747 runs" */
Words words_count(int64_t count, const char *one, const char *many);
/* "up 12%", "down 4%", "up 12-fold", "unchanged", "up from none" */
Words words_change(double now, double before);
/* In the largest unit that it is a whole number of: "3 days", "36 hours" */
Words words_duration(int64_t seconds);

Words words_day(Day day);       /* "3 November" */
Words words_short_day(Day day); /* "3 Nov" */
Words words_short_month(Day day);

/* A model's id, as people write it: "A100", "Xeon-8268", "CPU" */
Words words_hardware(const char *hardware);

/* "a", "a and b", "a, b and c"; past `most`, "a, b and 5 more". */
char *words_list(const char *const *items, size_t count, size_t most);
