"""Doing tasks: the steadied picture, what the tracker saw, or before beside after."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Protocol

import numpy as np

from ..backends import opencv
from ..core.frame import Frame
from ..core.geometry import Array, identity_mesh
from ..filters.base import FilterContext
from ..filters.chain import FilterChain
from ..filters.tonemap import Tonemap
from ..imaging.convert import convert
from ..imaging.device_frame import DeviceFrame, Painter
from ..imaging.launches import Launch, Launches
from ..opencl.device import Device
from ..settings.schema import border_mode
from ..warp.compositor import Compositor
from ..warp.placement import PixelRect
from .config import RenderConfig
from .filtering import needed
from .requests import RenderRequest, WarpRequest


class View(Protocol):
    def show(self, task: RenderRequest, out: Frame) -> Frame: ...

    def close(self) -> None: ...


def check_view(device: Device | None, recipe: RenderConfig) -> None:
    settings = recipe.settings
    for wanted, what in (
        (settings.pre or settings.post, "filters"),
        (settings.debug_view, "the debug view"),
        (border_mode(settings) not in opencv.BORDERS, f"the border {settings.border}"),
    ):
        if wanted:
            needed(device, what)


def view_on(device: Device | None, recipe: RenderConfig) -> View:
    check_view(device, recipe)
    return DeviceView(device.fork(), recipe) if device else HostView(recipe)


class DeviceView:
    """It has a queue to itself. A frame stays on the device from the first filter to the last."""

    def __init__(self, device: Device, recipe: RenderConfig) -> None:
        placement, settings, self._context = recipe.placement, recipe.settings, FilterContext()
        self._source, warped = DeviceFrame(device, recipe.source), DeviceFrame(device, placement.result)
        self._pre, cleaned = recipe.pre.build(self._source, self._context)
        read = cleaned.window(*placement.read)
        pairs = [(read.field(parity), warped.field(parity)) for parity in read.info.fields] or [
            (read, warped)
        ]
        self._compositors = [
            Compositor(*pair, settings.interpolation, border_mode(settings), placement.reduction)
            for pair in pairs
        ]
        post, after = recipe.post.build(warped, self._context)
        self._post: list[Launch] = [
            *(partial(warped.window(*bar).copy_from, cleaned.window(*bar)) for bar in placement.bars),
            *post,
        ]
        self._painter = Painter(self._source) if settings.debug_view else None
        self._result = (
            DeviceFrame(device, recipe.result)
            if settings.compare
            else self._source
            if self._painter
            else after
        )
        self._comparison = [*self._compare(recipe, after)] if settings.compare else []

    def show(self, task: RenderRequest, out: Frame) -> Frame:
        self._context.time = task.time
        self._load(task.frame)
        for compositor, warp in zip(self._compositors, task.warps, strict=True):
            compositor.compose(warp.offsets, self._layers(task.frame, warp))
        for launch in self._post:
            launch()
        for stroke in task.strokes:
            assert self._painter
            self._painter.lines(*stroke)
        for launch in self._comparison:
            launch()
        return self._result.download(out)

    def close(self) -> None:
        self._context.close()

    def _load(self, frame: Frame) -> None:
        self._source.upload(frame)
        for launch in self._pre:
            launch()

    def _layers(self, own: Frame, warp: WarpRequest) -> Iterator[Array]:
        for frame, offsets in (*warp.others, (own, warp.offsets)):
            self._load(frame)
            yield offsets

    def _compare(self, recipe: RenderConfig, after: DeviceFrame) -> Launches:
        """Of the filters, the source gets only a tone map, as both halves must share one set of tags."""
        tonemaps = [each for each in (*recipe.pre.filters, *recipe.post.filters) if isinstance(each, Tonemap)]
        launches, before = FilterChain(tonemaps, recipe.source).build(self._source, self._context)
        yield from launches
        if (alike := replace(after.info, geometry=before.info.geometry)) != before.info:
            yield from convert(before, before := DeviceFrame(after.device, alike))
        left, right = (self._result.window(*half) for half in recipe.halves)
        reduction = float(np.max(np.divide(before.info.size, left.info.size)))
        scaler = Compositor(before, left, recipe.settings.interpolation, reduction=reduction)
        yield partial(
            scaler.compose, before.info.geometry.stored_offsets(identity_mesh(2, 2), left.info.size)
        )
        yield partial(right.copy_from, after)


class HostView:
    def __init__(self, recipe: RenderConfig) -> None:
        self._recipe = recipe

    def show(self, task: RenderRequest, out: Frame) -> Frame:
        recipe, info, placement = self._recipe, self._recipe.source, self._recipe.placement
        warp = partial(opencv.warp, info=info, interpolation=recipe.settings.interpolation)
        after = _window(out, recipe.halves[1]) if recipe.halves else out
        for parity, each in zip(info.fields or (0,), task.warps, strict=True):
            rows = np.s_[parity :: len(task.warps)]
            source, result = (
                [p[rows] for p in frame.planes] for frame in (_window(task.frame, placement.read), after)
            )
            warp(source, result, offsets=each.offsets, border=border_mode(recipe.settings))
        for bar in placement.bars:
            for target, plane in zip(
                _window(after, bar).planes, _window(task.frame, bar).planes, strict=True
            ):
                target[...] = plane
        if recipe.halves:
            left = _window(out, recipe.halves[0])
            warp(
                task.frame.planes,
                left.planes,
                offsets=info.geometry.stored_offsets(identity_mesh(2, 2), left.size),
                border=None,
            )
        return out

    def close(self) -> None:
        pass


def _window(frame: Frame, window: PixelRect) -> Frame:
    parts = zip(frame.planes, frame.format.windows(*window), strict=True)
    return Frame(frame.format, tuple(plane[part] for plane, part in parts))
