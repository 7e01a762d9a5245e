"""Text from the bytes of a file that a person saved."""

import codecs
import logging

from timeprobe.core.errors import TimeprobeError

log = logging.getLogger(__name__)

# UTF-32's mark begins with UTF-16's, so it comes first.
_MARKS = (
    ((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE), "utf-32"),
    ((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE), "utf-16"),
)
_BINARY = {
    b"PK\x03\x04": "a spreadsheet or zip archive",
    b"\xd0\xcf\x11\xe0": "an Excel workbook",
    b"\x1f\x8b": "a gzip archive",
    b"PAR1": "a Parquet file",
    b"%PDF": "a PDF",
}


def decode(data: bytes, path: object) -> str:
    """The text, without byte-order marks, and with every line ending in a line feed."""
    for magic, kind in _BINARY.items():
        if data.startswith(magic):
            raise TimeprobeError(f"{path} is {kind}, not text. Unpack it or save it as text, such as CSV.")
    encoding = next((name for marks, name in _MARKS if data.startswith(marks)), "utf-8")
    if encoding == "utf-8" and len(data) >= 4:
        if data[1:4:2] == b"\0\0":
            encoding = "utf-16-le"
        elif data[0:4:2] == b"\0\0":
            encoding = "utf-16-be"
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError:
        if encoding != "utf-8":
            raise TimeprobeError(f"{path} is damaged {encoding.upper()} text. Save it as UTF-8.") from None
        log.warning("%s is not UTF-8, so it was read as Windows-1252. Accented letters may be wrong.", path)
        text = data.decode("cp1252", errors="replace")
    return text.replace("\ufeff", "").replace("\r\n", "\n").replace("\r", "\n")
