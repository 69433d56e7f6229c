/* audiences.c - those whom mail goes to, and the template for each. */
#include "mail/audiences.h"

#include "fairbill/base/file.h"
#include "fairbill/base/resource.h"
#include "mail/template.h"

const AudienceKind audiences[AUDIENCE_COUNT] = {
    [FOR_LAB] = {"lab", (const char *const[]){"centre", "period", "lab", "account", "pi", "verdict",
                                              "detail", "billing_hours", "core_hours", "gpu_hours",
                                              "usage_percent", "share_percent", "charge",
                                              "findings", "chart", NULL}},
    [FOR_FINANCE] = {"finance", (const char *const[]){"centre", "period", "files", NULL}},
    [FOR_ADMINS] = {"admins",
                    (const char *const[]){"centre", "period", "files", "unaddressed", NULL}},
};

static char *template_path(const Site *site, Audience audience)
{
    return g_strdup_printf("%s/%s.txt", site_path(site, "mail"), audiences[audience].name);
}

static const char *built_in_template(Audience audience)
{
    g_autofree char *path = g_strdup_printf("reports/mail-%s.txt", audiences[audience].name);
    return resource_text(path);
}

Templates *templates_load(const Site *site, GError **error)
{
    g_autoptr(Templates) templates = g_new0(Templates, 1);
    for (Audience audience = 0; audience < AUDIENCE_COUNT; audience++) {
        g_autofree char *path = template_path(site, audience);
        char *text = g_file_test(path, G_FILE_TEST_EXISTS) ? file_read_text(path, error)
                                                           : g_strdup(built_in_template(audience));
        templates->text[audience] = text;
        if (!text || !template_check(text, path, audiences[audience].fields, error))
            return NULL;
    }
    return g_steal_pointer(&templates);
}

void templates_free(Templates *templates)
{
    for (Audience audience = 0; audience < AUDIENCE_COUNT; audience++)
        g_free(templates->text[audience]);
    g_free(templates);
}

bool templates_install(const Site *site, GError **error)
{
    if (!folder_make(site_path(site, "mail"), error))
        return false;
    for (Audience audience = 0; audience < AUDIENCE_COUNT; audience++) {
        g_autofree char *path = template_path(site, audience);
        const char *text = built_in_template(audience);
        if (!g_file_test(path, G_FILE_TEST_EXISTS) && !file_write(path, text_of(text), error))
            return false;
    }
    return true;
}
