"""QuickTime's metadata keys, in which phones write their make, date and location."""

import struct
from collections.abc import Callable

from ...boxes import Box

_UTF8_HEADER = struct.pack(">II", 1, 0)  # a value's type, UTF-8, and its locale


def set_key(moov: Box, name: str, value: str) -> None:
    """Give a key of the movie this text. Its `meta` box is made if there is none."""
    meta = next(iter(_meta_boxes_with_keys(moov)), None)
    if meta is None:
        handler = Box("hdlr", bytes(8) + b"mdta" + bytes(14))
        meta = Box("meta", children=[handler, Box("keys", bytes(8)), Box("ilst")])
        moov.children.append(meta)
    keys, items = meta["keys"], meta["ilst"]
    if (key := Box("mdta", name.encode())) not in keys.children:
        keys.children.append(key)
        keys.data = struct.pack(">4xI", len(keys.children))
    # An item's type is its key's number.
    number = (keys.children.index(key) + 1).to_bytes(4).decode("latin-1")
    items.replace([number], [Box(number, children=[Box("data", _UTF8_HEADER + value.encode())])])


def map_keys(moov: Box, change: Callable[[dict[str, str]], dict[str, str]]) -> None:
    """Pass the text of each of the movie's keys through `change`, which maps names to values."""
    for meta in _meta_boxes_with_keys(moov):
        names = dict(enumerate((key.data.decode(errors="replace") for key in meta["keys"].children), 1))
        for item in meta["ilst"].children:
            name = names.get(int.from_bytes(item.type.encode("latin-1")), "")
            for value in item.unpack().all("data"):
                text = value.data[8:].decode(errors="surrogateescape")
                value.data = value.data[:8] + change({name: text})[name].encode(errors="surrogateescape")


def _meta_boxes_with_keys(moov: Box) -> list[Box]:
    """The movie's `meta` boxes that have keys, unpacked. QuickTime's lack the version that MP4's have."""
    udta = moov.find("udta")
    metas = moov.all("meta") + (udta.unpack().all("meta") if udta else [])
    found = []
    for meta in metas:
        meta.unpack(0 if any(meta.data[:4]) else 4)
        if (keys := meta.find("keys")) and (items := meta.find("ilst")):
            keys.unpack(8)
            items.unpack()
            found.append(meta)
    return found
