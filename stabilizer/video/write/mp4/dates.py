"""Moving a movie's dates, chapters and HiLights to match a trim."""

from ...boxes import Box
from ..trim import Trimmer, advance_date
from . import gopro, keys
from .headers import HeaderFields, header_boxes, update_header


def shift_times(moov: Box, muxed_moov: Box, trimmer: Trimmer, end: float) -> None:
    """Move the times in the source's `moov` to a trim that ends at `end` seconds on the source's clock.

    The chapters come from the muxer's `moov`, where they are cut already.
    """
    seconds = int(trimmer.skipped)
    for box in header_boxes(moov):
        header = HeaderFields.of(box)
        created, modified = (date + seconds if date else 0 for date in (header.created, header.modified))
        update_header(box, created=created, modified=modified)
    keys.map_keys(moov, trimmer.shift_tags)
    if udta := moov.find("udta"):
        gopro.trim_hilights(udta.unpack(), float(trimmer.offset), end)
        for day in udta.all("©day"):  # a length and a language, then the text
            date = advance_date(day.data[4:].decode("latin-1"), trimmer.skipped)
            day.data = day.data[:4] + date.encode("latin-1")
        if udta.find("chpl"):
            udta.replace(["chpl"], (muxed_moov.find("udta") or Box("")).unpack().all("chpl"))
