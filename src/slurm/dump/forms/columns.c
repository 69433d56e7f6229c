/* columns.c - which columns a dump has, from its header or from --columns. */
#include "slurm/dump/forms/columns.h"

#include "slurm/scan.h"

/* Where two columns fill one field, the first listed is used. */
static const struct {
    const char *name;
    Shape shape;
    Field field;
    bool required;
} read_columns[] = {
    {"JobID", SHAPE_JOB, FIELD_JOB, true},
    {"JobIDRaw", SHAPE_FIGURE, FIELD_RAW_ID, false},
    {"Cluster", SHAPE_WORD, FIELD_CLUSTER, false},
    {"Account", SHAPE_WORD, FIELD_LAB, true},
    {"User", SHAPE_WORD, FIELD_USER, false},
    {"Partition", SHAPE_WORDS, FIELD_PARTITION, false},
    {"QOS", SHAPE_WORD, FIELD_QOS, false},
    {"State", SHAPE_STATE, FIELD_STATE, false},
    {"Submit", SHAPE_TIME, FIELD_SUBMIT, true},
    {"Start", SHAPE_TIME, FIELD_START, true},
    {"End", SHAPE_TIME, FIELD_END, true},
    {"ElapsedRaw", SHAPE_DURATION, FIELD_ELAPSED, false},
    {"Elapsed", SHAPE_DURATION, FIELD_ELAPSED, false},
    {"Suspended", SHAPE_DURATION, FIELD_SUSPENDED, false},
    {"TimelimitRaw", SHAPE_LIMIT, FIELD_TIME_LIMIT, false},
    {"Timelimit", SHAPE_LIMIT, FIELD_TIME_LIMIT, false},
    {"NodeList", SHAPE_WORDS, FIELD_HOSTS, false},
    {"AllocTRES", SHAPE_TRES, FIELD_TRES, true},
    {"JobName", SHAPE_FREE, FIELD_NAME, false},
    {"AdminComment", SHAPE_FREE, FIELD_COMMENT, false},
    {"TotalCPU", SHAPE_FIGURE, FIELD_CPU_TIME, false},
    {"TRESUsageInTot", SHAPE_PAIRS, FIELD_USAGE, false},
    {"MaxRSS", SHAPE_FIGURE, FIELD_MAX_RSS, false},
    {"NTasks", SHAPE_FIGURE, FIELD_TASKS, false},
};

/* sacct's other columns; the first pattern that matches decides. Any not listed is free text. */
static const struct {
    Shape shape;
    const char *patterns;
} other_columns[] = {
    {SHAPE_FREE, "comment constraints container extra stderr stdin stdout submitline "
                 "systemcomment wckey workdir"},
    {SHAPE_PAIRS, "tresusage*"},
    {SHAPE_TRES, "reqtres"},
    {SHAPE_TIME, "eligible"},
    {SHAPE_WORDS, "allocgres flags licenses qosreq reqgres reqreservation"},
    {SHAPE_WORD, "blockid failednode group layout max*node mcslabel mincpunode originalsluid "
                 "reason reqcpufreq* reservation sluid"},
    {SHAPE_FIGURE, "alloccpus allocnodes associd ave* consumedenergy* cputime* dbindex "
                   "derivedexitcode exitcode gid max* mincpu* ncpus nnodes "
                   "planned* priority qosraw reqcpus reqmem reqnodes reservationid reserved "
                   "restarts resvcpu* segmentsize systemcpu uid usercpu wckeyid"},
};

static const char xdmod_columns[] =
    "JobID,JobIDRaw,Cluster,Partition,QOS,Account,Group,GID,User,UID,Submit,Eligible,Start,End,"
    "Elapsed,ExitCode,State,NNodes,NCPUS,ReqCPUS,ReqMem,ReqTRES,AllocTRES,Timelimit,NodeList,"
    "JobName";

enum { NOT_READ = G_N_ELEMENTS(read_columns), MOST_STRANGERS = 3 };

bool take_piece(Text *rest, const Delimiter *delimiter, Text *piece)
{
    if (!rest->data)
        return false;
    const char *end = delimiter->length == 1
                          ? memchr(rest->data, delimiter->text[0], rest->length)
                          : memmem(rest->data, rest->length, delimiter->text, delimiter->length);
    *piece = (Text){rest->data, end ? (size_t)(end - rest->data) : rest->length};
    *rest = end ? text_after(*rest, piece->length + delimiter->length) : (Text){NULL, 0};
    return true;
}

/* Letters and digits only, so that "Job ID", quotes and sacct's "JobName%30" do not matter. */
static DumpColumn column_named(Text name)
{
    DumpColumn column = {.shape = SHAPE_FREE, .field = FIELD_UNUSED};
    size_t length = 0;
    for (size_t i = 0; i < name.length && name.data[i] != '%'; i++)
        if (g_ascii_isalnum(name.data[i]) && length + 1 < sizeof column.name)
            column.name[length++] = name.data[i];
    return column;
}

static size_t rank_of(const DumpColumn *column)
{
    size_t rank = 0;
    while (rank < NOT_READ && g_ascii_strcasecmp(column->name, read_columns[rank].name) != 0)
        rank++;
    return rank;
}

static bool matches(const char *name, Text pattern)
{
    const char *star = memchr(pattern.data, '*', pattern.length);
    size_t head = star ? (size_t)(star - pattern.data) : pattern.length;
    size_t tail = star ? pattern.length - head - 1 : 0;
    size_t length = strlen(name);
    return (star ? length >= head + tail : length == head) &&
           g_ascii_strncasecmp(name, pattern.data, head) == 0 &&
           (!star || g_ascii_strncasecmp(name + length - tail, star + 1, tail) == 0);
}

/* False if sacct has no such column. */
static bool find_shape(DumpColumn *column)
{
    size_t rank = rank_of(column);
    if (rank < NOT_READ) {
        column->shape = read_columns[rank].shape;
        return true;
    }
    const Delimiter space = {" ", 1};
    for (size_t i = 0; i < G_N_ELEMENTS(other_columns); i++) {
        Text pattern;
        for (Text rest = text_of(other_columns[i].patterns); take_piece(&rest, &space, &pattern);)
            if (matches(column->name, pattern)) {
                column->shape = other_columns[i].shape;
                return true;
            }
    }
    return false;
}

static bool set_delimiter(Delimiter *delimiter, const char *from, const char *to)
{
    if (from >= to || (size_t)(to - from) >= sizeof delimiter->text ||
        memchr(from, 0, (size_t)(to - from)))
        return false;
    *delimiter = (Delimiter){.length = (size_t)(to - from)};
    memcpy(delimiter->text, from, delimiter->length);
    return true;
}

Delimiter delimiter_core(const Delimiter *delimiter)
{
    const char *from = delimiter->text + strspn(delimiter->text, " ");
    const char *to = delimiter->text + delimiter->length;
    while (to > from && to[-1] == ' ')
        to--;
    Delimiter core = *delimiter;
    set_delimiter(&core, from, to);
    return core;
}

/* What stands between the first two names. In "Job ID" and "job_id" the gap is part of a name. */
static bool find_header_delimiter(Text line, Delimiter *delimiter)
{
    const char *end = line.data + line.length;
    const char *from = line.data;
    while (from < end && !g_ascii_isalnum(*from))
        from++;
    if (from == end || is_digit(*from))
        return false;
    while (from < end && (g_ascii_isalnum(*from) || *from == '_' ||
                          (*from == ' ' && from + 1 < end && g_ascii_isalpha(from[1]))))
        from++;
    const char *to = from;
    while (to < end && !g_ascii_isalnum(*to))
        to++;
    from += from < to && *from == '"';
    to -= from < to && to[-1] == '"';
    return set_delimiter(delimiter, from, to);
}

bool is_header(Text line)
{
    Delimiter delimiter;
    if (!find_header_delimiter(line, &delimiter) || text_holds(line, "cpu=") ||
        text_holds(line, "\r"))
        return false;
    int known = 0;
    int strangers = 0;
    Text name;
    while (take_piece(&line, &delimiter, &name) && strangers <= known + MOST_STRANGERS) {
        DumpColumn column = column_named(name);
        if (!column.name[0])
            continue;
        /* A row or a command line can hold names too, but a header holds nothing else. */
        if (is_digit(column.name[0]) || text_holds(name, " -"))
            return false;
        *(find_shape(&column) ? &known : &strangers) += 1;
    }
    return known >= 2 && known > strangers;
}

static bool add_columns(DumpLayout *layout, Text names, const Delimiter *between, GError **error)
{
    Text name;
    for (layout->count = 0; take_piece(&names, between, &name); layout->count++) {
        if (layout->count == DUMP_MOST_COLUMNS)
            return fail(error, "there are more columns than the limit of %d", DUMP_MOST_COLUMNS);
        DumpColumn *column = &layout->columns[layout->count];
        *column = column_named(name);
        if (!column->name[0])
            column->shape = SHAPE_WORD;
        find_shape(column);
    }
    for (size_t i = layout->count; i > 0 && !layout->columns[i - 1].name[0]; i--)
        layout->columns[i - 1].shape = SHAPE_BLANK;
    return true;
}

static void list_missing(GString *missing, const DumpLayout *layout, const char *name)
{
    g_string_append_printf(missing, "%s%s", missing->len ? ", " : "", name);
    for (size_t i = 0; i < layout->count; i++) {
        DumpColumn column = layout->columns[i];
        if (text_slips(column.name, name) == 1 && !find_shape(&column))
            g_string_append_printf(missing, " (spelt '%s' here)", column.name);
    }
}

static bool assign_fields(DumpLayout *layout, GError **error)
{
    g_autoptr(GString) missing = g_string_new(NULL);
    for (int field = 0; field < FIELD_COUNT; field++)
        layout->column_of[field] = -1;
    for (size_t rank = 0; rank < NOT_READ; rank++) {
        Field field = read_columns[rank].field;
        for (size_t i = 0; i < layout->count && layout->column_of[field] < 0; i++)
            if (rank_of(&layout->columns[i]) == rank) {
                layout->column_of[field] = (int)i;
                layout->columns[i].field = field;
            }
    }

    int *column_of = layout->column_of;
    layout->measures_steps = column_of[FIELD_CPU_TIME] >= 0 || column_of[FIELD_USAGE] >= 0 ||
                             column_of[FIELD_MAX_RSS] >= 0;
    layout->has_raw_ids_only = column_of[FIELD_JOB] < 0 && column_of[FIELD_RAW_ID] >= 0;
    if (layout->has_raw_ids_only) {
        column_of[FIELD_JOB] = column_of[FIELD_RAW_ID];
        column_of[FIELD_RAW_ID] = -1;
        layout->columns[column_of[FIELD_JOB]].field = FIELD_JOB;
    }

    for (size_t rank = 0; rank < NOT_READ; rank++)
        if (read_columns[rank].required && column_of[read_columns[rank].field] < 0)
            list_missing(missing, layout, read_columns[rank].name);
    return missing->len == 0 ||
           fail(error, "billing needs columns that are missing: %s", missing->str);
}

bool layout_from_header(DumpLayout *layout, Text line, GError **error)
{
    if (!find_header_delimiter(line, &layout->delimiter) ||
        strspn(layout->delimiter.text, " ") == layout->delimiter.length)
        return fail(error, FIXED_WIDTH_FAULT);
    return add_columns(layout, line, &layout->delimiter, error) && assign_fields(layout, error);
}

size_t count_pieces(Text line, const Delimiter *delimiter)
{
    size_t count = 0;
    for (Text piece; take_piece(&line, delimiter, &piece);)
        count++;
    return count;
}

/* The mark with any others around it, as in "^|^", if that still splits the row into enough. */
static bool try_delimiter(DumpLayout *layout, Text row, char mark)
{
    static const char wrappers[] = "^~#@!$%&*:=<>";
    const char *at = memchr(row.data, mark, row.length);
    if (!at)
        return false;
    const char *from = at;
    const char *to = at + 1;
    while (from > row.data && is_one_of(from[-1], wrappers))
        from--;
    while (to < row.data + row.length && is_one_of(*to, wrappers))
        to++;
    Delimiter *delimiter = &layout->delimiter;
    return (set_delimiter(delimiter, from, to) && count_pieces(row, delimiter) >= layout->count) ||
           (set_delimiter(delimiter, at, at + 1) && count_pieces(row, delimiter) >= layout->count);
}

bool layout_from_list(DumpLayout *layout, const char *names, Text first_row, GError **error)
{
    const Delimiter comma = {",", 1};
    bool is_xdmod = g_ascii_strcasecmp(names, "xdmod") == 0;
    if (!add_columns(layout, text_of(is_xdmod ? xdmod_columns : names), &comma, error) ||
        !assign_fields(layout, error)) {
        g_prefix_error(error, "--columns: ");
        return false;
    }
    const char *mark = "|\t;,";
    while (*mark && !try_delimiter(layout, first_row, *mark))
        mark++;
    if (!*mark)
        layout->delimiter = (Delimiter){"|", 1};

    const Delimiter *delimiter = &layout->delimiter;
    bool trails = count_pieces(first_row, delimiter) == layout->count + 1 &&
                  memcmp(first_row.data + first_row.length - delimiter->length, delimiter->text,
                         delimiter->length) == 0;
    if (trails && layout->count < DUMP_MOST_COLUMNS)
        layout->columns[layout->count++] =
            (DumpColumn){.shape = SHAPE_BLANK, .field = FIELD_UNUSED};
    return true;
}

const DumpColumn *layout_last(const DumpLayout *layout)
{
    const DumpColumn *last = &layout->columns[layout->count - 1];
    while (last->shape == SHAPE_BLANK)
        last--;
    return last;
}
