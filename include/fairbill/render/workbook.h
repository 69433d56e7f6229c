/* workbook.h - tables as an XLSX workbook, with real numbers and dates. */
#pragma once

#include "fairbill/document/table.h"

/* False where fairbill was configured without libxlsxwriter. */
bool workbook_available(void);

/* `date` goes into its metadata, so that the same tables give the same bytes. */
GBytes *render_workbook(const NamedTable *sheets, size_t count, Day date, GError **error);
