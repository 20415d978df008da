"""A document's id, which follows from its own file and from no other.

Under `corpus`, the file `2024/entretien.txt` is `2024-entretien`. The folders that only sort the
files of one document, such as `aa_fichiers`, are left out of an id.
"""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from pathlib import Path

from glozz_io.disk.partners import PARTNER_FOLDERS
from glozz_io.document import Document

_UNSAFE = re.compile(r'[\x00-\x1f\x7f<>:"/\\|?*\ud800-\udfff]')
_DEVICE = re.compile(r"\A(?:con|prn|aux|nul|(?:com|lpt)[0-9¹²³])(?= *(?:\.|\Z))", re.IGNORECASE)
"""Windows gives no file such a name, whatever its extension."""
_LONGEST_ID = 200


def assign_ids(documents: list[Document], subfolder: Path) -> None:
    """For the documents of one file. Those that it does not tell apart are numbered."""
    prefix = "".join(f"{name}-" for name in subfolder.parts if name not in PARTNER_FOLDERS)
    taken: Counter[tuple[str | None, str]] = Counter()
    for document in documents:
        document.id = plain = safe_id(prefix + document.id)
        while taken[document.annotator, folded(document.id)]:
            taken[document.annotator, folded(plain)] += 1
            document.id = f"{plain}-{taken[document.annotator, folded(plain)]}"
        taken[document.annotator, folded(document.id)] = 1


def safe_id(name: str) -> str:
    safe = _UNSAFE.sub("_", name).strip(" .").encode()[:_LONGEST_ID].decode(errors="ignore")
    return _DEVICE.sub(r"\g<0>_", safe) or "document"


def folded(name: str) -> str:
    """As a file system that ignores case and composition would see it."""
    return unicodedata.normalize("NFC", name).casefold()
