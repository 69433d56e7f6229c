/* fuzz_gres.c - gres.conf. */
#include "fairbill/slurm/gres.h"
#include "fuzz/fuzz.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = fuzz_text(data, size);
    if (strcasestr(text, "include")) /* it would open whatever path the fuzzer made up */
        return 0;
    g_assert_true(g_file_set_contents_full("gres.conf", size ? (const char *)data : "",
                                           (gssize)size, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
    GError *error = NULL;
    g_autoptr(GresTypes) types = gres_types_read("gres.conf", &error);
    if (fuzz_outcome(types != NULL, &error))
        g_assert_cmpstr(gres_type_of(types, "ga01"), !=, "");
    return 0;
}
