"""Editing a chain of the current clip's filters."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from stabilizer.batch.projects.clip import FilterSlot, ProjectClip
from stabilizer.filters import XFade
from stabilizer.filters.catalogue import FILTERS

from ..project.editor import ProjectEditor
from ..wording.filters import FILTER_WORDS

CHAINS = "post", "pre"  # the settings that hold them, the more usual first


class ChainEditor:
    """Edits one of CHAINS. A filter is known by its index in it."""

    def __init__(self, editor: ProjectEditor, chain: str) -> None:
        self._editor, self._chain = editor, chain

    @property
    def slots(self) -> list[FilterSlot]:
        return self._editor.clip.filter_slots(self._chain) if self._editor.clip else []

    @property
    def offered(self) -> list[str]:
        """The names of the filters that it may hold."""
        specs = (FILTERS[name] for name in FILTER_WORDS)
        return [
            spec.name
            for spec in specs
            if spec.filter_class is not XFade and not (spec.reshapes and self._chain == "pre")
        ]

    def add(self, name: str, options: Mapping[str, object]) -> None:
        self._edit(lambda slots: slots.append(FilterSlot(FILTERS[name].filter_class(**options))))

    def remove(self, index: int) -> None:
        self._edit(lambda slots: slots.pop(index))

    def clear(self) -> None:
        self._edit(list.clear)

    def move(self, index: int, offset: int) -> None:
        self._edit(lambda slots: slots.insert(index + offset, slots.pop(index)))

    def switch(self, index: int, on: bool) -> None:
        self._edit(lambda slots: slots.insert(index, slots.pop(index)._replace(enabled=on)))

    def set_option(self, index: int, attribute: str, value: object) -> None:
        def set_value(slots: list[FilterSlot]) -> None:
            changed = replace(slots[index].filter, **{attribute: value})  # type: ignore[type-var]
            slots[index] = slots[index]._replace(filter=changed)

        self._edit(set_value, f"{attribute} of {self._chain} {index}")

    def _edit(self, modify: Callable[[list[FilterSlot]], object], merge_key: str = "") -> None:
        """Let `modify` change the list in place. It runs inside the edit, so a bad value becomes a notice."""

        def edited(clip: ProjectClip) -> ProjectClip:
            slots = clip.filter_slots(self._chain)
            modify(slots)
            return clip.with_filter_slots(self._chain, slots)

        self._editor.edit_clip(edited, merge_key)
