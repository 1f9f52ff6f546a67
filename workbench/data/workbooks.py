"""An .xlsx file as rows of text."""

import io
import warnings
import zipfile
from typing import Any

from workbench.data.limits import MAX_CELLS, MAX_ROWS, MAX_UNPACKED_BYTES, check_count
from workbench.errors import WorkbenchError


def read_sheets(content: bytes) -> dict[str, list[list[str]]]:
    """The rows that are not empty, of each visible sheet. A formula gives the value that was saved with it."""
    import openpyxl  # slow to import, and seldom needed

    try:
        _check_size(content)
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which hold no text
            book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True, keep_links=False)
            return _rows([sheet for sheet in book.worksheets if sheet.sheet_state == "visible"])
    except WorkbenchError:
        raise
    except Exception as error:  # a damaged archive raises whatever zipfile, zlib, the XML parser or openpyxl meets
        raise WorkbenchError("This workbook is damaged, has a password, or is not .xlsx. Save it again.") from error


def _check_size(content: bytes) -> None:
    """Counting tags takes a moment, where parsing an oversized sheet would take many seconds."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        parts = archive.infolist()
        check_count(len(parts), 10_000, "parts in the workbook")
        if sum(part.file_size for part in parts) > MAX_UNPACKED_BYTES:
            raise WorkbenchError(f"Unpacked, it is larger than the limit of {MAX_UNPACKED_BYTES // 2**20} MB.")
        rows = cells = 0
        for part in parts:
            with archive.open(part) as file:
                xml = file.read(part.file_size)  # no more than it declares
            rows += xml.count(b"</row>")
            cells += xml.count(b"<c ") + xml.count(b"<c>")
    check_count(rows, MAX_ROWS, "rows")
    check_count(cells, MAX_CELLS, "cells")


def _rows(sheets: list[Any]) -> dict[str, list[list[str]]]:
    from openpyxl.utils.escape import unescape

    rows: dict[str, list[list[str]]] = {sheet.title: [] for sheet in sheets}
    cells = 0
    for sheet in sheets:
        sheet.reset_dimensions()  # some programs declare too small a range, which would cut the table short
        for values in sheet.iter_rows(values_only=True):
            # The gaps before a far-off cell are filled in, so they count too.
            check_count(cells := cells + max(len(values), 1), MAX_CELLS, "cells")
            if values and any(row := ["" if value is None else unescape(str(value)).strip() for value in values]):
                rows[sheet.title].append(row)
    return rows
