"""Lens profiles: what they mean for a clip of any shape, and what is refused."""

import json
import random
import re

import cv2
import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from stabilizer import SettingsError
from stabilizer.core.geometry import Geometry, as_complex, as_pairs
from stabilizer.motion.lens.model import EQUIDISTANT, Lens
from stabilizer.motion.lens.profile import read_profile

COEFFICIENTS = 0.04, 0.06, -0.07, 0.03
WIDE = Lens(300, EQUIDISTANT, COEFFICIENTS)
HD = Geometry(1920, 1080)
CLOCKWISE, UPSIDE_DOWN = ((0, -1), (1, 0)), ((-1, 0), (0, -1))
FUZZING = settings(
    max_examples=150, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture]
)


def profile(size=(3840, 2160), focals=(1800, 1800), centre=(1980, 1050), coefficients=COEFFICIENTS, **more):
    matrix = [[focals[0], 0, centre[0]], [0, focals[1], centre[1]], [0, 0, 1]]
    return {
        "name": "Caméra",
        "calib_dimension": {"w": size[0], "h": size[1]},
        "fisheye_params": {"RMS_error": 0.3, "camera_matrix": matrix, "distortion_coeffs": coefficients},
        "compatible_settings": [
            {"width": 1920, "height": 1080, "crop": 0.9},
            {"width": 1920, "height": 1080},
        ],
        **dict.fromkeys(["crop", "digital_lens", "distortion_model", "interpolations"]),
        **more,
    }


@pytest.fixture
def read(tmp_path):
    def read(content, geometry=HD):
        path = tmp_path / "lens.json"
        path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
        return read_profile(path, geometry)

    return read


def assert_same(lens, expected):
    points = np.array([0, 100, 300 + 170j, -200j])
    assert lens.turned(points, 0.1j) == pytest.approx(expected.turned(points, 0.1j))
    assert lens.centre == pytest.approx(expected.centre)


@pytest.mark.parametrize("size", [(3840, 2160), (3840, 2880), (2160, 3840)])
@pytest.mark.parametrize(
    "geometry",
    [
        HD,
        Geometry(426, 240),
        Geometry(1080, 1920),
        Geometry(1920, 1080, 1, CLOCKWISE),
        Geometry(1440, 1080, 4 / 3),
    ],
)
def test_the_long_sides_of_the_clip_and_the_profile_match(read, size, geometry):
    assert_same(read(profile(size), geometry), WIDE)


@pytest.mark.parametrize(
    ("size", "geometry", "centre"),
    [
        ((3840, 2160), HD, 10 - 5j),
        ((3840, 2160), Geometry(1920, 1080, 1, CLOCKWISE), 5 + 10j),
        ((3840, 2160), Geometry(1920, 1080, 1, UPSIDE_DOWN), -10 + 5j),
        ((3840, 2160), Geometry(1080, 1920), 0),
        ((2160, 3840), Geometry(1920, 1080, 1, CLOCKWISE), 10 - 5j),
    ],
)
def test_the_centre_of_an_asymmetrical_lens_turns_with_the_clip(read, size, geometry, centre):
    written = profile(size, centre=(size[0] / 2 + 60, size[1] / 2 - 30), asymmetrical=True)
    assert read(written, geometry).centre == pytest.approx(centre)


def test_a_crop_lengthens_the_lens(read):
    assert read(profile(crop=0.8)).focal == pytest.approx(375)


@pytest.mark.parametrize(
    "squeezed",
    [
        profile(input_horizontal_stretch=4 / 3),
        profile(input_vertical_stretch=0.75),
        profile((2880, 2160), (1350, 1800)),
    ],
)
def test_a_squeezed_picture_must_be_shown_at_its_true_shape(read, squeezed):
    for geometry in (HD, Geometry(1440, 1080, 4 / 3), Geometry(1440, 1080, 4 / 3, CLOCKWISE)):
        assert_same(read(squeezed, geometry), WIDE)
    with pytest.raises(SettingsError, match=r"unequal focal lengths .* 1\.33.* shown at 1\.78:1"):
        read(squeezed, Geometry(1440, 1080))


@pytest.mark.parametrize("coefficients", [[], [-0.2, 0.05, 0, 0, -0.004], [0.3, 0.02, 0, 0, 0, 0.5, 0.06, 0]])
def test_the_standard_model_is_that_of_opencv(read, coefficients):
    lens = read(profile(focals=(2700, 2700), coefficients=coefficients, distortion_model="OpenCV_Standard"))
    straight = np.linspace(0, 330 + 185j, 30)
    rays, none = np.column_stack([as_pairs(straight / 450), np.ones(30)]), np.zeros(3)
    expected = cv2.projectPoints(
        rays, none, none, np.diag([450, 450, 1.0]), np.array(coefficients or [0.0] * 4)
    )
    assert Lens(450).turned(straight, 0, lens) == pytest.approx(as_complex(expected[0][:, 0]), abs=0.05)


@pytest.mark.parametrize(
    ("model", "coefficients", "scaling"),
    [
        ("poly3", [-0.08], lambda r: 1 - 0.08 * r**2),
        ("poly5", [-0.08, 0.02], lambda r: 1 - 0.08 * r**2 + 0.02 * r**4),
        ("ptlens", [0.02, -0.07, 0.03], lambda r: 1 + 0.02 * r**3 - 0.07 * r**2 + 0.03 * r),
    ],
)
def test_the_polynomial_models_are_fitted(read, model, coefficients, scaling):
    lens = read(profile(focals=(2700, 2700), coefficients=coefficients, distortion_model=model))
    straight = np.linspace(0, 0.8, 30)
    assert lens.radii(np.arctan(straight)) == pytest.approx(450 * straight * scaling(straight), abs=0.2)


def test_a_polynomial_that_turns_back_in_the_corners_still_maps_them_both_ways(read):
    lens, corner = read(profile(coefficients=[0.2, 0, 0, -0.09])), np.array([320 + 180j])
    assert lens.turned(lens.turned(corner, -0.05), 0.05) == pytest.approx(corner)
    assert np.abs(lens.gains(corner)).max() < lens.focal


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "latin-1"])
def test_a_profile_reads_as_people_save_it(read, encoding):
    text = json.dumps(profile(), indent=2, ensure_ascii=False).replace("\n", "\r\n")
    assert_same(read(text.replace("calib", "CALIB").replace('"w"', '"W"').encode(encoding)), WIDE)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is not JSON"),
        (b" " * (2 << 20), "larger than the limit of 1 MiB"),
        (b"[" * 200_000, "nested deeper than the limit of 16"),
        (b"[" * 17 + b"]" * 17, "nested deeper than the limit of 16"),
        ([], "has no calib_dimension.w"),
        (profile(size=(3840, 0)), "positive number as its calib_dimension.h"),
        (profile(fisheye_params={"camera_matrix": [[1, 2], [3]]}), "three rows of three numbers"),
        (profile(focals=(np.nan, 1800)), "three rows of three numbers"),
        (profile(focals=(-1800, -1800)), "positive focal lengths"),
        (profile(focals=(1800, 2400)), "unequal focal lengths"),
        (profile(focals=(3, 3)), "impossible focal length"),
        (profile(focals=(700, 700), coefficients=[]), "impossible field of view"),
        (profile(coefficients="none"), "list of up to 14 numbers"),
        (profile(coefficients=[-2, 0, 0, 0]), "folds the picture over"),
        (profile(coefficients=[-2], distortion_model="poly3"), "folds the picture over"),
        (profile(centre=(9000, 0), asymmetrical=True), "centre outside the picture"),
        (profile(digital_lens="gopro_superview"), r"stretched \('gopro_superview'\)"),
        (profile(interpolations={"24": {}}), "zoom lens"),
        (profile(distortion_model="insta360"), "'insta360', which is not one of opencv_fisheye"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_profile_is_one_error_that_names_the_cause(read, content, cause):
    with pytest.raises(SettingsError, match=rf"lens\.json: the lens profile .*{cause}"):
        read(content)


def test_a_missing_profile_is_named(tmp_path):
    with pytest.raises(SettingsError, match=r"none\.json: the lens profile cannot be read"):
        read_profile(tmp_path / "none.json", HD)


def assert_usable_or_refused(read, content):
    try:
        lens = read(content)
    except SettingsError as error:
        if "\n" in str(error) or not re.search("the lens profile (is|has|needs) ", str(error)):
            raise
        return False
    assert Lens.from_json(lens.as_json()) == lens
    assert np.isfinite(lens.turned(np.array([0, 320 + 180j]), 0.02)).all()
    assert (lens.mean_gains(HD.extent) != 0).all()
    return True


VALUES = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.sampled_from("wh"), inner),
    max_leaves=10,
)
FIELDS = "size", "focals", "centre", "coefficients", "crop", "input_vertical_stretch", "digital_lens"


@FUZZING
@pytest.mark.slow
@given(st.sampled_from(FIELDS), VALUES, VALUES)
def test_any_value_in_any_field_is_usable_or_refused(read, field, first, second):
    value = (first, second) if field in FIELDS[:3] else first
    assert_usable_or_refused(read, profile(asymmetrical=True, **{field: value}))


@FUZZING
@given(
    st.floats(1, 1e7),
    st.lists(st.floats(-1, 1) | st.floats(-1e7, 1e7), max_size=8),
    st.sampled_from([None, "opencv_standard", "poly3", "poly5", "ptlens"]),
)
def test_any_distortion_is_usable_or_refused(read, focal, coefficients, model):
    assert_usable_or_refused(
        read, profile(focals=(focal, focal), coefficients=coefficients, distortion_model=model)
    )


@pytest.mark.slow
def test_damaged_bytes_are_usable_or_refused(read):
    dice, whole, outcomes = random.Random(0), json.dumps(profile(asymmetrical=True)).encode(), set()
    for _ in range(600):
        damaged = bytearray(whole)
        for _ in range(dice.randint(1, 3)):
            at = dice.randrange(len(damaged))
            damaged[at : at + dice.randint(0, 2)] = dice.choices(
                b'0123456789e-.,[]{}"\0\xff', k=dice.randint(0, 2)
            )
        outcomes.add(assert_usable_or_refused(read, bytes(damaged)))
    assert outcomes == {True, False}
