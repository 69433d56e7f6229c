/* pricer.c - stored usage with a policy's prices on it. */
#include "fairbill/books/pricer.h"

#include "books/pricing/gpu_watch.h"
#include "books/pricing/unpriced.h"
#include "fairbill/base/slots.h"
#include "fairbill/slurm/tres.h"

typedef struct {
    VenuePricing pricing; /* first, so that a VenuePricing leads back here */
    Policy *policy;
    Day start_day;
    Unpriced *unpriced;
    RunSize last_size;
    Rate last_rate;
    const Tariff *ordinary;
    bool ordinary_sought;
} Entry;

struct Pricer {
    Books *books;
    Policy *policy;
    GArray *by_era; /* of GArray *: by VenueId, of Entry * */
    GArray *by_day; /* the same arrays by start day, which spares a search for its era */
    GPtrArray *entries;
    GHashTable *unpriced;
    GpuWatch gpus; /* since the last check */
};

Pricer *pricer_new(Books *books, Policy *policy)
{
    Pricer *pricer = g_new(Pricer, 1);
    *pricer = (Pricer){
        .books = books,
        .policy = policy,
        .by_era = slots_new(sizeof(GArray *)),
        .by_day = slots_new(sizeof(GArray *)),
        .entries = g_ptr_array_new_with_free_func(g_free),
        .unpriced = unpriced_new(),
    };
    return pricer;
}

void pricer_free(Pricer *pricer)
{
    if (!pricer)
        return;
    for (unsigned era = 0; era < pricer->by_era->len; era++)
        g_clear_pointer(&g_array_index(pricer->by_era, GArray *, era), g_array_unref);
    g_array_unref(pricer->by_era);
    g_array_unref(pricer->by_day);
    g_ptr_array_unref(pricer->entries);
    g_hash_table_unref(pricer->unpriced);
    g_free(pricer);
}

static GArray *entries_of_era(Pricer *pricer, Day start_day)
{
    GArray **entries = slot_at(pricer->by_era, GArray *, policy_era(pricer->policy, start_day));
    if (!*entries)
        *entries = slots_new(sizeof(Entry *));
    return *entries;
}

static void hold_up(Pricer *pricer, const char *cause, const char *remedy, Amount seconds)
{
    unpriced_for(pricer->unpriced, (PriceRefusal){cause, remedy, false})->seconds += seconds;
}

static Entry *entry_new(Pricer *pricer, const Holding *holding)
{
    const Venue *venue = store_venue(pricer->books->store, holding->venue);
    PriceRefusal refusal;
    Entry *entry = g_new0(Entry, 1);
    entry->policy = pricer->policy;
    entry->start_day = holding->start_day;
    entry->pricing = (VenuePricing){
        .venue = venue,
        .tariff = policy_tariff(pricer->policy, venue, holding->start_day, &refusal),
        .hardware = policy_hardware(pricer->policy, venue, holding->start_day),
        .gpus = devices_gpu_count(venue->devices),
        .index = pricer->entries->len,
    };
    if (!entry->pricing.tariff)
        entry->unpriced = unpriced_for(pricer->unpriced, refusal);
    g_ptr_array_add(pricer->entries, entry);
    return entry;
}

static Entry *entry_for(Pricer *pricer, const Holding *holding)
{
    GArray **entries = slot_at(pricer->by_day, GArray *, (unsigned)holding->start_day);
    if (G_UNLIKELY(!*entries))
        *entries = entries_of_era(pricer, holding->start_day);
    Entry **entry = slot_at(*entries, Entry *, holding->venue);
    if (G_UNLIKELY(!*entry))
        *entry = entry_new(pricer, holding);
    return *entry;
}

/* An array's tasks come one after another, all of one size. */
static Rate rate_for(Entry *entry, const RunSize *size)
{
    if (!entry->last_rate || memcmp(&entry->last_size, size, sizeof *size) != 0) {
        entry->last_size = *size;
        entry->last_rate = tariff_rate(entry->pricing.tariff, size);
    }
    return entry->last_rate;
}

bool pricer_charge(Pricer *pricer, const Holding *holding, Held held, Charge *charge)
{
    Entry *entry = entry_for(pricer, holding);
    if (G_UNLIKELY(entry->unpriced)) {
        entry->unpriced->seconds += amount_of(MILLION, held.seconds);
        return false;
    }
    int64_t running = held.seconds - held.suspended;
    int64_t billed = books_billed_seconds(pricer->books, held);
    Rate rate = rate_for(entry, &holding->size);
    if (G_UNLIKELY(rate == RATE_TOO_HIGH)) {
        hold_up(pricer, "rates of 9,000,000,000,000 or more",
                "check the weights and their suffixes", amount_of(MILLION, held.seconds));
        return false;
    }
    *charge = (Charge){
        .pricing = &entry->pricing,
        .rate = rate,
        .billed_seconds = billed,
        .running_seconds = running,
        .usage.cpu = amount_of((Rate)holding->size.cpus * MILLION, running),
        .usage.gpu = amount_of(entry->pricing.gpus * MILLION, billed),
        .usage.billing = amount_of(rate, billed),
    };
    return true;
}

/* How many of its runs are on their first day since `first`. */
static int64_t runs_first_seen(const DailyUse *use, Day first)
{
    return use->day == MAX(use->holding.start_day, first) ? use->runs : 0;
}

bool pricer_charge_day(Pricer *pricer, const DailyUse *use, Day first, Charge *charge)
{
    if (!pricer_charge(pricer, &use->holding, use->held, charge))
        return false;
    charge->usage.runs = runs_first_seen(use, first);
    if (G_UNLIKELY(!pricer->gpus.gpu_seen))
        gpu_watch_see(&pricer->gpus, use, charge);
    return true;
}

/* `first` is the first day with a GPU, or NULL where none was seen. */
static const char *remedy_for_untracked(const Pricer *pricer, const Day *first)
{
    const char *otherwise = "or, if it did track them, ingest an earlier dump that shows so";
    g_autofree char *remedy =
        first ? g_strdup_printf("in fairbill.ini, add these lines, and set policy = tracked under "
                                "[billing]:\n[policy tracked]\nbase = recorded\nfrom %s = %s\n%s",
                                day_iso(*first).text, policy_name(pricer->policy), otherwise)
              : g_strconcat("in fairbill.ini, under [billing], set: policy = recorded\n", otherwise,
                            NULL);
    return g_intern_string(remedy);
}

static bool check_gpus_were_tracked(Pricer *pricer, GError **error)
{
    Amount seconds;
    GpuWatch seen = pricer->gpus;
    if (!gpu_watch_end(&pricer->gpus, pricer->books, &seconds, error))
        return false;
    if (seconds > 0)
        hold_up(pricer,
                "runs on GPU nodes from before any run shows a GPU, so Slurm seems not yet to have "
                "tracked them",
                remedy_for_untracked(pricer, seen.gpu_seen ? &seen.day : NULL), seconds);
    return true;
}

static GQuark unpriced_domain(void)
{
    return g_quark_from_static_string("fairbill-unpriced");
}

bool pricer_check(Pricer *pricer, GError **error)
{
    if (!check_gpus_were_tracked(pricer, error))
        return false;
    if (g_hash_table_size(pricer->unpriced) == 0)
        return true;
    g_autofree char *causes = unpriced_text(pricer->unpriced);
    g_set_error(error, unpriced_domain(), 0, "the policy %s cannot price all of the usage:%s",
                policy_name(pricer->policy), causes);
    return false;
}

bool ignore_if_unpriced(const GError *cause, GError **error)
{
    if (cause->domain == unpriced_domain())
        return true;
    g_propagate_error(error, g_error_copy(cause));
    return false;
}

const Tariff *pricing_ordinary_tariff(const VenuePricing *pricing)
{
    Entry *entry = (Entry *)pricing;
    if (!entry->ordinary_sought)
        entry->ordinary = policy_ordinary_tariff(entry->policy, pricing->venue, entry->start_day);
    entry->ordinary_sought = true;
    return entry->ordinary;
}

static const DayReader *reader_at(const GArray *readers, unsigned index)
{
    return &g_array_index(readers, DayReader, index);
}

/* A batch is of one day. */
static bool price_days(const DailyUse *uses, size_t count, void *context,
                       G_GNUC_UNUSED GError **error)
{
    const GArray *readers = context;
    for (unsigned i = 0; i < readers->len && count > 0; i++) {
        const DayReader *reader = reader_at(readers, i);
        if (!period_holds(reader->period, uses->day))
            continue;
        for (const DailyUse *use = uses; use < uses + count; use++) {
            Charge charge;
            if (!reader->pricer)
                reader->visit(use, NULL, reader->context);
            else if (pricer_charge_day(reader->pricer, use, reader->period.first, &charge) &&
                     reader->visit)
                reader->visit(use, &charge, reader->context);
        }
    }
    return true;
}

static int by_first_day(const void *one, const void *other)
{
    return ((const Period *)one)->first - ((const Period *)other)->first;
}

bool books_each_day(Books *books, GArray *readers, GError **error)
{
    g_autoptr(GArray) periods = g_array_new(false, false, sizeof(Period));
    for (unsigned i = 0; i < readers->len; i++)
        g_array_append_vals(periods, &reader_at(readers, i)->period, 1);
    g_array_sort(periods, by_first_day);
    const Period *wanted = (const Period *)periods->data;
    for (unsigned i = 0; i < periods->len;) {
        Period span = wanted[i++];
        for (; i < periods->len && wanted[i].first <= span.last + 1; i++)
            span.last = MAX(span.last, wanted[i].last);
        if (!store_each_day(books->store, span, price_days, readers, error))
            return false;
    }
    g_array_set_size(readers, 0);
    return true;
}

bool pricer_each_day(Pricer *pricer, Period period, PricedDayVisit visit, void *context,
                     GError **error)
{
    g_autoptr(GArray) readers = readers_new();
    add_reader(readers, (DayReader){pricer, period, visit, context});
    return books_each_day(pricer->books, readers, error) && pricer_check(pricer, error);
}

typedef struct {
    Pricer *pricer;
    int64_t from, to;
    MemberTest wants;
    PricedRunVisit visit;
    void *context;
} RunWalk;

static bool price_run(const StoredRun *run, void *context, G_GNUC_UNUSED GError **error)
{
    const RunWalk *walk = context;
    Held held = run_held_within(&run->times, walk->from, walk->to);
    Charge charge;
    if (held.seconds > 0 && !run_is_runaway(&run->times) &&
        pricer_charge(walk->pricer, &run->holding, held, &charge)) {
        charge.usage.runs = 1;
        walk->visit(run, &charge, walk->context);
    }
    return true;
}

static bool walk_wants(LabId lab, UserId user, void *context)
{
    const RunWalk *walk = context;
    return walk->wants(lab, user, walk->context);
}

bool pricer_each_run(Pricer *pricer, Period period, PricedRunVisit visit, void *context,
                     GError **error)
{
    return pricer_each_run_of(pricer, period, NULL, visit, context, error);
}

bool pricer_each_run_of(Pricer *pricer, Period period, MemberTest wants, PricedRunVisit visit,
                        void *context, GError **error)
{
    const Zone *zone = pricer->books->site->zone;
    RunWalk walk = {pricer,
                    zone_day_start(zone, period.first),
                    zone_day_start(zone, period.last + 1),
                    wants,
                    visit,
                    context};
    return store_each_run_of_members(pricer->books->store, walk.from, walk.to,
                                     wants ? walk_wants : NULL, price_run, &walk, error) &&
           pricer_check(pricer, error);
}
