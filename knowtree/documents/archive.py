"""The zip archives of XML that Office files and EPUB books are."""

import posixpath
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from io import BytesIO
from typing import TypeAlias
from urllib.parse import unquote
from zipfile import BadZipFile, ZipFile

from lxml import etree

from knowtree.documents import limits
from knowtree.shared.errors import BadDocument, TooLarge

Element: TypeAlias = etree._Element

OLE = b"\xd0\xcf\x11\xe0"  # how both an encrypted Office file and one of the old formats begin
_ENCRYPTED = "EncryptedPackage".encode("utf-16-le")
_PARSER = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)


@dataclass(frozen=True)
class Link:
    kind: str
    """The last word of its type, such as `slide`."""
    part: str


class Archive:
    def __init__(self, data: bytes, kind: str) -> None:
        self.invalid = BadDocument(f"it is not a valid {kind} file")
        if is_encrypted(data):
            raise limits.locked(None)
        if data.startswith(OLE):
            raise BadDocument(f"it is in Office's old format; save it as {kind}")
        try:
            self._zip = ZipFile(BytesIO(data))
        except (BadZipFile, ValueError, NotImplementedError) as error:
            raise self.invalid from error
        self._names = {entry.filename.replace("\\", "/").lower(): entry for entry in self._zip.infolist()}
        # No entry is unpacked past the size that it declares.
        self._allowance = limits.MAX_UNPACKED_BYTES
        self._spend(sum(entry.file_size for entry in self._zip.infolist()))
        self._allowance = limits.MAX_UNPACKED_BYTES

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __contains__(self, part: str) -> bool:
        return part.lower() in self._names

    def read(self, part: str) -> bytes:
        try:
            entry = self._names[part.lower()]
            self._spend(entry.file_size)  # one part can be linked to many times
            return self._zip.read(entry)
        except (KeyError, BadZipFile, zlib.error, RuntimeError, EOFError, ValueError, OSError) as error:
            raise BadDocument(f"{self.invalid}: {part} is missing or damaged") from error

    def xml(self, part: str) -> Element:
        try:
            return etree.fromstring(self.read(part), _PARSER)
        except etree.XMLSyntaxError as error:
            raise BadDocument(f"{self.invalid}: {part} is damaged, or nested too deep") from error

    def links(self, part: str) -> dict[str, Link]:
        """From an Office part to others in the archive, by their ids."""
        folder, name = posixpath.split(part)
        listing = posixpath.join(folder, "_rels", f"{name}.rels")
        return {
            one.get("Id", ""): Link(
                one.get("Type", "").rpartition("/")[2], beside(part, one.get("Target", ""))
            )
            for one in (self.xml(listing) if listing in self else ())
            if one.get("TargetMode") != "External"
        }

    def linked(self, part: str, kind: str) -> Iterator[Element]:
        return (self.xml(link.part) for link in self.links(part).values() if link.kind == kind)

    def main(self, root: str) -> tuple[str, Element]:
        """An Office file's main part, which must be of the kind that the file's name promises."""
        part = next((link.part for link in self.links("").values() if link.kind == "officeDocument"), None)
        if part is None or tag(content := self.xml(part)) != root:
            raise self.invalid
        return part, content

    def _spend(self, size: int) -> None:
        self._allowance -= size
        if self._allowance < 0:
            raise TooLarge(f"it unpacks to more than {limits.MAX_UNPACKED_BYTES // 2**20} MB")


def is_encrypted(data: bytes) -> bool:
    return data.startswith(OLE) and _ENCRYPTED in data


def beside(part: str, target: str) -> str:
    return posixpath.normpath(posixpath.join("/", posixpath.dirname(part), unquote(target))).lstrip("/")


def tag(element: Element) -> str:
    """Without its namespace, of which Office has two sets."""
    return str(element.tag).rpartition("}")[2]


def find(element: Element | None, path: str) -> Element | None:
    return None if element is None else element.find(_anywhere(path))


def find_all(element: Element | None, path: str) -> list[Element]:
    return [] if element is None else element.findall(_anywhere(path))


def attribute(element: Element | None, name: str) -> str:
    found = () if element is None else element.items()
    return next((str(text) for key, text in found if str(key).rpartition("}")[2] == name), "")


def value(element: Element | None, path: str) -> str:
    return attribute(find(element, path), "val")


def number(text: str, default: int = 0) -> int:
    return int(text) if text.isdecimal() and len(text) < 18 else default


def link_id(element: Element) -> str:
    """It may have an `id` of its own as well."""
    return next((str(text) for key, text in element.items() if str(key).endswith("}id")), "")


def _anywhere(path: str) -> str:
    return "/".join(f"{{*}}{step}" if step[:1].isalpha() else step for step in path.split("/"))
