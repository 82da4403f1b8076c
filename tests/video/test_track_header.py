"""A container's crop: `clap` in MP4 and MOV, PixelCrop in Matroska."""

from fractions import Fraction

import av
import numpy as np
import pytest

import stabilizer
from stabilizer import Settings
from stabilizer.video.read.reader import VideoReader
from stabilizer.video.read.seeker import Seeker
from tests.media import make_clip, probe, with_clap, woven


def as_matroska(path):
    with av.open(path) as source, av.open(copy := path.with_suffix(".mkv"), "w") as output:
        stream = output.add_stream_from_template(source.streams.video[0], opaque=True)
        for packet in source.demux():
            if packet.size:
                packet.stream = stream
                output.mux(packet)
    return copy


def lumas(path):
    return np.array(
        [np.frombuffer(f.planes[0], np.uint8).reshape(f.height, -1)[:, : f.width] for f in probe(path).frames]
    )


@pytest.mark.parametrize("matroska", [False, True])
@pytest.mark.parametrize("crop", [(24, 4, 16, 12), (3, 1, 0, 8)])
def test_only_the_cropped_area_is_read(crop, matroska, tmp_path):
    source = with_clap(make_clip(tmp_path / "in.mp4", aspect=Fraction(4, 3)), *crop)
    left, top, right, bottom = crop
    wanted = lumas(source)[:, top : 96 - bottom, left : 160 - right]
    with VideoReader(as_matroska(source) if matroska else source) as clip:
        assert clip.info.geometry.pixel_aspect == pytest.approx(4 / 3)
        frames = list(clip.frames())
        np.testing.assert_array_equal([timed.frame.planes[0][..., 0] for timed in frames], wanted)
        np.testing.assert_array_equal(Seeker(clip).at(0.35).frame.planes[0][..., 0], wanted[10])
        assert clip.warnings == {}


@pytest.mark.parametrize(
    ("codec", "pixels"),
    [
        ("libx265", "yuv420p10le"),
        ("prores_ks", "yuv422p10le"),
        ("rawvideo", "rgb24"),
        ("png", "rgb24"),
        ("v210", "yuv422p10le"),
        ("qtrle", "rgb24"),
    ],
)
def test_the_crop_is_found_for_any_codec(codec, pixels, tmp_path):
    with VideoReader(
        with_clap(make_clip(tmp_path / "in.mov", codec=codec, pixels=pixels), 8, 0, 8, 16)
    ) as clip:
        assert clip.info.size == (144, 80)


def test_the_output_and_the_renderer_show_what_a_player_showed(tmp_path):
    source = with_clap(make_clip(tmp_path / "in.mp4"), 24, 4, 16, 12)
    plan = stabilizer.plan(stabilizer.analyze(source), Settings(strength=0, crf=2))
    output = stabilizer.render(source, plan).output
    assert np.abs(lumas(output) - lumas(source)[:, 4:84, 24:144].astype(int)).mean() < 1
    assert b"clap" not in output.read_bytes()
    with stabilizer.Renderer(plan, source) as renderer:
        assert renderer.render(index=3).shape == (80, 120, 3)


def test_an_export_is_of_the_cropped_frame(tmp_path):
    plan = stabilizer.plan(stabilizer.analyze(with_clap(make_clip(tmp_path / "in.mp4"), 24, 4, 16, 12)))
    [warning] = stabilizer.export(plan, "json", tmp_path / "plan.json")
    assert "crops it to 120x80" in warning


def test_an_odd_number_of_rows_swaps_the_fields(tmp_path):
    source = make_clip(tmp_path / "in.mp4", woven((1, 0)), options={"flags": "+ildct+ilme"})
    with VideoReader(with_clap(source, 0, 1, 0, 3)) as clip:
        assert (clip.info.field_order, clip.warnings) == ((0, 1), {})


@pytest.mark.parametrize("frames", [None, woven((1, 0))], ids=["psf", "fields"])
def test_a_flagged_clip_can_be_written_at_any_cropped_height(frames, tmp_path):
    source = with_clap(make_clip(tmp_path / "in.mp4", frames, options={"flags": "+ildct+ilme"}), 0, 0, 0, 6)
    assert probe(stabilizer.stabilize(source).output).size == (160, 90)
