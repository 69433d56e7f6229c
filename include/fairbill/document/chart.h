/* chart.h - what a chart shows, with nothing of how it is drawn. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum {
    CHART_COLUMNS, /* upright and stacked, one for each point, such as a day; never negative */
    CHART_LINE,    /* a line for each series, with no legend */
    CHART_BARS,    /* a labelled row for each point, with a bar for each series; may be negative */
    CHART_SCATTER, /* series 0 across and 1 up, on log scales, with the line where they are equal */
} ChartKind;

typedef enum {
    TONE_ACCENT,
    TONE_LIGHT,
    TONE_CONTRAST,
    TONE_NEUTRAL,
} Tone;

typedef enum { SCALE_PLAIN, SCALE_PERCENT, SCALE_RATIO } ChartScale;

typedef struct {
    char *name; /* for the legend, or a scatter's axis; NULL for neither */
    Tone tone;
    double *values; /* one for each point, 0 at first; NAN draws nothing */
    char **notes;   /* one for each point, NULL at first: the words at the end of its bar */
} Series;

typedef struct {
    char *label;      /* on the axis, or beside a scatter's point; NULL for none */
    bool missing;     /* of columns and lines: no data, which must not look like zero */
    bool highlighted; /* its column, bar or dot has the accent colour, whatever its tone */
} ChartPoint;

/* The chart frees every string and array in it. */
typedef struct {
    ChartKind kind;
    char *title;      /* may be NULL */
    char *unit;       /* "billing hours"; large scales are shown as "thousand billing hours" */
    ChartScale scale; /* of its ticks; bars have notes in their place */
    double ceiling;   /* a fixed top for the scale of lines or bars, or 0 */
    ChartPoint *points;
    size_t count;
    GPtrArray *series;
    Series *guide; /* of columns and lines: a dashed line to compare with; may be NULL */
} Chart;

Chart *chart_new(ChartKind kind, const char *title, const char *unit, size_t points);
void chart_free(Chart *chart);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Chart, chart_free)

Series *chart_add_series(Chart *chart, const char *name, Tone tone);
Series *chart_add_guide(Chart *chart, const char *name);
