/* mailing.c - sends each letter once, and keeps the list of what became of it. */
#include "fairbill/mail/mailing.h"

#include "fairbill/base/file.h"
#include "fairbill/base/program.h"
#include "fairbill/store/deliveries.h"
#include "mail/letters.h"
#include "mail/message.h"

#include <stdio.h>

enum { PATIENCE_SECONDS = 300 };

static const Column list_columns[] = {
    {"audience", "For", .type = COLUMN_TEXT},
    {"lab", "Lab", .type = COLUMN_TEXT},
    {"address", "Address", .type = COLUMN_TEXT},
    {"files", "Files", .type = COLUMN_TEXT, .muted = true},
    {"status", "Status", .type = COLUMN_TEXT},
};

typedef struct {
    Books *books;
    const MailOrder *order;
    Mailing *mailing;
} Round;

static void list_letter(Round *round, const Letter *letter, const char *address, const char *status)
{
    g_autoptr(GString) files = g_string_new(NULL);
    for (unsigned i = 0; i < letter->files->len; i++) {
        g_autofree char *name = g_path_get_basename(letter->files->pdata[i]);
        g_string_append_printf(files, "%s%s", i ? " " : "", name);
    }
    const char *cells[] = {letter->audience, letter->lab, address, files->str, status};
    for (size_t i = 0; i < G_N_ELEMENTS(cells); i++)
        table_add_text(round->mailing->list, cells[i]);
}

static GBytes *compose(const Round *round, const Letter *letter, const char *address,
                       int64_t repeat, GError **error)
{
    const Site *site = round->books->site;
    DateText period = period_name(round->order->period);
    Message message = {
        .from_name = site->name,
        .from = site->mail.from,
        .reply_to = site->mail.reply_to,
        .to = address,
        .date = round->order->now,
        .wording = &letter->wording,
        .chart = letter->chart,
        .files = letter->files,
        .file_tag = period.text,
        .repeat = repeat,
    };
    return message_compose(&message, error);
}

static bool draft(Round *round, const Letter *letter, const char *address, Text message,
                  GError **error)
{
    g_autofree char *name = g_strdup_printf("%s%s%s+%s", letter->audience, *letter->lab ? "+" : "",
                                            letter->lab, address);
    g_autofree char *safe = text_file_name(name);
    g_autofree char *path = g_strdup_printf("%s/%s.eml", round->order->drafts, safe);
    round->mailing->drafted++;
    list_letter(round, letter, address, "to send");
    return g_file_set_contents_full(path, message.data, (gssize)message.length,
                                    G_FILE_SET_CONTENTS_NONE, 0600, error);
}

/* `from` may be NULL. The message is a whole file first, so a crash cannot send half of it. */
static bool sendmail_deliver(const char *program, const char *from, const char *to, Text message,
                             GError **error)
{
    const char *plain[] = {program, "-i", "--", to, NULL};
    const char *with_sender[] = {program, "-i", "-f", from, "--", to, NULL};
    Program sendmail = {
        .argv = from ? with_sender : plain, .input = message, .timeout_seconds = PATIENCE_SECONDS};
    return program_run(&sendmail, error);
}

static bool post(Round *round, const Letter *letter, const Delivery *delivery, Text message,
                 GError **error)
{
    g_autoptr(GError) refusal = NULL;
    if (!sendmail_deliver(round->order->sendmail, round->books->site->mail.from, delivery->address,
                          message, &refusal)) {
        g_ptr_array_add(round->mailing->failures,
                        g_strdup_printf("%s: %s", delivery->address, refusal->message));
        list_letter(round, letter, delivery->address, "failed");
        return true;
    }
    round->mailing->sent++;
    list_letter(round, letter, delivery->address, "sent");
    return store_record_delivery(round->books->store, delivery, round->order->now, error);
}

static bool send_once(Round *round, const Letter *letter, const char *address, GError **error)
{
    const MailOrder *order = round->order;
    Delivery delivery = {order->period, letter->audience, letter->lab, address};
    DeliveryRecord record = {0};
    if (!store_find_delivery(round->books->store, &delivery, &record, error))
        return false;
    store_release(round->books->store);
    if (record.sent && !(order->again && order->drafts)) {
        g_autofree char *status = g_strconcat(
            "already sent ", day_iso(zone_day(round->books->site->zone, record.sent)).text, NULL);
        round->mailing->sent_before++;
        list_letter(round, letter, address, status);
        return true;
    }
    g_autoptr(GBytes) message = compose(round, letter, address, record.times, error);
    if (!message)
        return false;
    return order->drafts ? draft(round, letter, address, text_of_bytes(message), error)
                         : post(round, letter, &delivery, text_of_bytes(message), error);
}

static bool send_letter(Round *round, const Letter *letter, GError **error)
{
    if (!*letter->addresses) {
        round->mailing->unaddressed++;
        list_letter(round, letter, "", "no address");
    }
    for (const char *const *address = letter->addresses; *address; address++)
        if (!send_once(round, letter, *address, error))
            return false;
    return true;
}

/* Drafts of an earlier dry run would pass for messages still to be sent. */
static bool clear_drafts(const char *folder, GError **error)
{
    g_autoptr(GDir) entries = folder_make(folder, error) ? g_dir_open(folder, 0, error) : NULL;
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (g_regex_match_simple("^(lab|finance|admins)\\+.*\\.eml$", name, G_REGEX_RAW, 0))
            remove(path);
    }
    return entries != NULL;
}

static bool prepare(Books *books, const MailOrder *order, GError **error)
{
    if (order->drafts)
        return clear_drafts(order->drafts, error);
    g_autofree char *program = g_find_program_in_path(order->sendmail);
    if (!program)
        return fail(error,
                    "cannot run %s; install a sendmail such as msmtp, or name one with "
                    "'sendmail = PATH' under [mail] in fairbill.ini",
                    order->sendmail);
    return !order->again || store_supersede_deliveries(books->store, order->period, error);
}

Mailing *mail_reports(Books *books, const MailOrder *order, GError **error)
{
    g_autoptr(GPtrArray) letters = letters_write(books->site, order, error);
    if (!letters || !prepare(books, order, error))
        return NULL;
    g_autoptr(Mailing) mailing = g_new(Mailing, 1);
    *mailing = (Mailing){
        .list = table_new(list_columns, G_N_ELEMENTS(list_columns)),
        .failures = g_ptr_array_new_with_free_func(g_free),
    };
    Round round = {books, order, mailing};
    for (unsigned i = 0; i < letters->len; i++)
        if (!send_letter(&round, letters->pdata[i], error))
            return NULL;
    return g_steal_pointer(&mailing);
}

void mailing_free(Mailing *mailing)
{
    table_free(mailing->list);
    g_ptr_array_unref(mailing->failures);
    g_free(mailing);
}
