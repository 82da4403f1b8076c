"""The library's messages speak of the command's flags. Here they get the window's words."""

import re

from .settings import SETTING_WORDS

# Each is a whole message of the library, or a part of one, and what the window says in its place.
_REWORDINGS = {
    r"^give full frame or a speed.*": (
        "A hyperlapse cannot have filled edges, as its frames are too far apart. "
        "Choose another style than Full frame, or a speed of 1."
    ),
    r"^give full frame or the border.*": "Full frame fills the edges itself, so they cannot be chosen too.",
    r"^give straighten or the model.*": "To straighten lines, wobble must be corrected too.",
    r"^give straighten or lens off.*": "To straighten lines, the lens profile must not be off.",
    r"^give a size or an aspect.*": "Choose a size or an aspect, not both: a size has a shape of its own.",
    r"^give a size or no rescale.*": "With a size of its own, the crop is always scaled.",
    r"^give a crf or a bitrate.*": "Choose a quality or a bit rate, not both.",
    r"^a \w+ profile does not go with the codec.*": "That profile belongs to another codec.",
    r"^end must be later than start.*": "The out point must be later than the in point.",
    r"the mesh is left out; mesh and stmap carry it": "wobble stays. The plug-in corrects that too",
    r"; mesh and stmap can$": ". The plug-in can",
    r"^the marked scene is not seen from.*": (
        "the chosen scene is lost for a while. Where it is in view, mark it again"
    ),
    r"run `stabilizer plugins install`": "press Install under Export",
    r"give its profile with --lens": "choose its profile under Camera",
    r"cannot come before the warp; use --post": "can only come after stabilizing",
    r"; --recursive looks in the folders inside": "",
    r"`stabilizer run` has --size and --aspect": "choose a size or an aspect",
}


def in_window_words(message: str) -> str:
    """A message with no flag, and with no setting's name as its subject."""
    for pattern, words in _REWORDINGS.items():
        message = re.sub(pattern, words, message)
    name, must, rest = message.partition(" must be ")
    if must and (setting := SETTING_WORDS.get(name.replace(" ", "_"))):
        message = setting.title + must + rest
    return re.sub(r"(?<![^\s(])--([a-z-]+)(?![\w.])(?: (\w+))?", _name_the_control, message)


def _name_the_control(flag: re.Match[str]) -> str:
    """For a flag and the word after it, which may be its value."""
    if not (words := SETTING_WORDS.get(flag[1].replace("-", "_"))):
        return flag[0]
    if flag[2] and flag[2] in words.labels:
        return f'"{words.title}: {words.labels[flag[2]]}"'
    return f'"{words.title}"' + (f" {flag[2]}" if flag[2] else "")


def sentence(text: str) -> str:
    """A warning of the library, with a capital and a full stop."""
    return f"{capitalised(text)}."


def capitalised(text: str) -> str:
    """The text with a capital first letter. Unlike `str.capitalize`, it leaves the others alone."""
    return text[:1].upper() + text[1:]
