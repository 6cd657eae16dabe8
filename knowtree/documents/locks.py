"""Take the password off a file, so that the password itself need not be kept."""

import re
from io import BytesIO

from knowtree.documents import limits
from knowtree.shared.errors import BadDocument

LOCKABLE = ("pdf", "docx", "pptx", "xlsx")

_PDF_ID = re.compile(rb"/ID ?\[ ?(?:<[0-9A-Fa-f]*> ?){2}\]")


def unlock(data: bytes, format: str, password: str) -> bytes:
    """The same file gives the same bytes, and so is known again. One with no password stays as it is."""
    return _pdf(data, password) if format == "pdf" else _office(data, password)


def _pdf(data: bytes, password: str) -> bytes:
    from pypdfium2 import raw

    from knowtree.documents.pdf import opened

    try:
        with opened(data):
            return data
    except BadDocument:
        file = BytesIO()
    with opened(data, password) as document:
        document.save(file, flags=raw.FPDF_REMOVE_SECURITY)
    # Its id is partly random. Spaces keep every offset right.
    return _PDF_ID.sub(lambda found: b" " * len(found[0]), file.getvalue())


def _office(data: bytes, password: str) -> bytes:
    from msoffcrypto.exceptions import InvalidKeyError
    from msoffcrypto.format.ooxml import OOXMLFile

    from knowtree.documents.archive import is_encrypted

    if not is_encrypted(data):
        return data
    locked, file = OOXMLFile(BytesIO(data)), BytesIO()
    try:
        locked.load_key(password=password, verify_password=True)
        locked.decrypt(file)
    except InvalidKeyError as error:
        raise limits.locked(password) from error
    return file.getvalue()
