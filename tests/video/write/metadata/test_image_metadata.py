"""The metadata of numbered images. ExifTool writes it into the sources, and reads it from the outputs."""

import json
import struct
import subprocess
from functools import cache

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageCms, ImageOps

from stabilizer import Settings, stabilize
from stabilizer.core.frame import planar
from stabilizer.core.geometry import Geometry
from stabilizer.core.video_info import VideoInfo
from stabilizer.video.write.metadata.image_metadata import copy_image_metadata
from stabilizer.video.write.metadata.tiff import EXIF, MAKER_NOTE, UNDEFINED, TiffField, write_tiff
from tests.media import small_pictures

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("never_copied")]

# Its padding makes it fill two of JPEG's segments.
_SRGB = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
PROFILE = struct.pack(">I", len(_SRGB) + 70_000) + _SRGB[4:] + bytes(70_000)
TAGS = {
    "IFD0:Make": "Acme", "IFD0:Artist": "A <b> & c", "ExifIFD:SerialNumber": "SECRET1",
    "ExifIFD:ExposureTime": 0.004, "ExifIFD:DateTimeOriginal": "2024:05:06 07:08:09", "ExifIFD:ColorSpace": 1,
    "GPS:GPSLatitude": 48.5, "GPS:GPSLatitudeRef": "N", "XMP-dc:Title": "動画 & <co>",
    "XMP-aux:LensSerialNumber": "SECRET2", "XMP-photoshop:City": "SECRET3",
}  # fmt: skip
SIZES = (
    "ExifIFD:ExifImageWidth",
    "ExifIFD:ExifImageHeight",
    "XMP-exif:ExifImageWidth",
    "XMP-exif:ExifImageHeight",
)
SUFFIXES = ".jpg", ".png", ".tif"


def exiftool(*arguments):
    return subprocess.run(["exiftool", "-n", *map(str, arguments)], capture_output=True, check=True).stdout


@cache
def read_tags(path):
    return json.loads(exiftool("-json", "-G1", "-a", "-all", "-validate", "-warning", "--System:all", path))[
        0
    ]


@pytest.fixture(scope="module")
def camera_images(tmp_path_factory):
    """The first of two images that are stored on their side, with all that a camera writes."""

    @cache
    def make(suffix):
        folder = tmp_path_factory.mktemp("images")
        paths = [folder / f"s{number}{suffix}" for number in (1, 2)]
        for path, frame in zip(paths, small_pictures(), strict=False):
            Image.fromarray(frame).save(path, icc_profile=PROFILE)
        Image.fromarray(frame[:16, :16]).save(thumbnail := folder / "thumbnail.jpeg")
        tags = TAGS | dict(zip(SIZES, (160, 96) * 2, strict=True))
        tags |= {"IFD0:Orientation": 6, "XMP-tiff:Orientation": 6, "XMP-mwg-rs:RegionName": "face"}
        tags |= {"ExifIFD:SubjectArea": "9 9", "ExifIFD:ImageUniqueID<": "${filename}"}
        if suffix == ".jpg":
            tags |= dict.fromkeys(["ThumbnailImage<", "PhotoshopThumbnail<"], thumbnail)
            tags |= {"Comment": "SECRET4", "IPTC:City": "SECRET5"}
        flags = (f"-{tag}={value}".replace("<=$", "<$") for tag, value in tags.items())
        exiftool("-overwrite_original", *flags, *paths)
        return paths[0]

    return make


def pixels(path):
    with Image.open(path) as image:
        return np.array(ImageOps.exif_transpose(image)), image.info.get("icc_profile")


@pytest.mark.parametrize(
    ("before", "after"),
    [*zip(SUFFIXES, SUFFIXES, strict=True), (".jpg", ".tif"), (".tif", ".jpg"), (".jpg", ".png")],
)
def test_each_image_keeps_its_own_tags_and_stale_ones_are_updated(before, after, camera_images, tmp_path):
    source, output = camera_images(before).with_stem("s2"), tmp_path / f"2{after}"
    report = stabilize(source, tmp_path / f"%d{after}", settings=Settings(strength=0))
    old, new = read_tags(source), read_tags(output)
    assert {tag: new.get(tag) for tag in TAGS} == TAGS
    assert new["ExifIFD:ImageUniqueID"] == source.name
    (upright, profile), (wanted, _) = pixels(output), pixels(source)
    assert (profile, upright.shape) == (PROFILE, (160, 96, 3))
    assert cv2.PSNR(upright, wanted) > 30
    assert [new[tag] for tag in SIZES] == [*map(int, new["Composite:ImageSize"].split())] * 2
    assert new["IFD0:Orientation"] == new["XMP-tiff:Orientation"]
    assert [tag for tag in new if any(word in tag for word in ("Thumbnail", "SubjectArea", "Region"))] == []
    assert "left out of the images: the positions of subjects" in report.warnings
    assert ("left out of the images: the old thumbnail" in report.warnings) == (before == ".jpg")
    assert not any("ICC" in each for each in report.warnings)
    if before == after:
        lost = {tag for tag in old.keys() - new.keys() if not tag.startswith(("IFD1:", "XMP-mwg-rs:"))}
        assert lost <= {
            "ExifIFD:SubjectArea",
            "Photoshop:PhotoshopThumbnail",
            "IFD0:PlanarConfiguration",
            "ExifTool:Warning",
        }
        assert new.get("ExifTool:Warning") in (None, old.get("ExifTool:Warning"))


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_for_sharing_only_the_colours_and_the_orientation_stay(suffix, camera_images, tmp_path):
    stabilize(
        source := camera_images(suffix),
        tmp_path / f"%d{suffix}",
        settings=Settings(strength=0, metadata="none"),
    )
    new, (upright, profile) = read_tags(output := tmp_path / f"1{suffix}"), pixels(output)
    assert new.keys() & TAGS.keys() == {"ExifIFD:ColorSpace"}
    assert b"SECRET" not in output.read_bytes()
    assert profile == PROFILE
    assert cv2.PSNR(upright, pixels(source)[0]) > 30


@pytest.mark.parametrize("suffix", [".jpg", ".tif"])
def test_a_makers_note_that_holds_offsets_still_reads_at_a_new_size(suffix, tmp_path):
    """Canon's is a directory whose values are found from the start of the EXIF."""
    note = struct.pack("<HHHIII", 1, 6, 2, 12, 318, 0) + b"Canon Type\0\0"
    inner = {MAKER_NOTE: TiffField(UNDEFINED, note, 300), 40962: TiffField.of(160)}
    exif = b"Exif\0\0" + write_tiff({271: TiffField(2, b"Canon\0"), EXIF: inner}, "<")
    Image.fromarray(small_pictures()[0]).save(source := tmp_path / "s1.jpg", exif=exif)
    exiftool("-overwrite_original", "-Artist=moves the note", source)
    stabilize(source, tmp_path / f"o%d{suffix}", settings=Settings(size="80x48"))
    new = read_tags(tmp_path / f"o1{suffix}")
    assert (new["Canon:CanonImageType"], new["ExifIFD:ExifImageWidth"]) == ("Canon Type", 80)


def test_a_profile_for_grey_is_not_put_on_colour(tmp_path):
    grey = _SRGB[:16] + b"GRAY" + _SRGB[20:]
    Image.fromarray(small_pictures()[0][..., 1]).save(source := tmp_path / "s1.png", icc_profile=grey)
    assert stabilize(source, tmp_path / "o%d.png").warnings == ()
    assert (
        "the ICC profile, which is of another colour space"
        in stabilize(source, tmp_path / "o%d.jpg").warnings[-1]
    )
    assert [pixels(tmp_path / name)[1] for name in ("o1.png", "o1.jpg")] == [grey, None]


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_damaged_metadata_never_harms_the_image(suffix, camera_images):
    whole, info = camera_images(suffix).read_bytes(), VideoInfo(planar("444", 8), Geometry(8, 8))
    plain = {
        codec: cv2.imencode(each, np.zeros((8, 8, 3), np.uint8))[1].tobytes()
        for codec, each in zip(("mjpeg", "png", "tiff"), SUFFIXES, strict=True)
    }

    @settings(max_examples=30)
    @given(st.dictionaries(st.integers(0, 700) | st.integers(-6000, -1), st.integers(0, 255), max_size=40))
    def check(changes):
        damaged = bytearray(whole)
        for at, value in changes.items():
            damaged[at] = value
        for codec, image in plain.items():
            result, _ = copy_image_metadata(bytes(damaged), image, codec, info, info, essential_only=False)
            assert cv2.imdecode(np.frombuffer(result, np.uint8), cv2.IMREAD_UNCHANGED).shape == (8, 8, 3)

    check()
