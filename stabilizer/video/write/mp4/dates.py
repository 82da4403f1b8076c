"""Making a movie's dates, chapters and HiLights those of a range."""

from ..trim import Trimmer, later_date
from . import gopro, keys
from .boxes import Box
from .headers import Header, change_header, headers_of


def move_times(moov: Box, written: Box, excerpt: Trimmer, end: float) -> None:
    """`written` is the muxer's `moov`, whose chapters are cut already. `end` is on the source's clock."""
    for box in headers_of(moov):
        header, seconds = Header.of(box), int(excerpt.elapsed)
        change_header(box, created=header.created and header.created + seconds)
        change_header(box, modified=header.modified and header.modified + seconds)
    keys.change_keys(moov, excerpt.tags)
    if udta := moov.find("udta"):
        gopro.move_hilights(udta.unpack(), float(excerpt.offset), end)
        for day in udta.all("©day"):  # a length and a language, then the text
            day.data = day.data[:4] + later_date(day.data[4:].decode("latin-1"), excerpt.elapsed).encode(
                "latin-1"
            )
        if udta.find("chpl"):
            udta.replace(["chpl"], (written.find("udta") or Box("")).unpack().all("chpl"))
