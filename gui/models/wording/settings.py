"""The title of every setting, and the label of every choice."""

from stabilizer.settings.values import AUTO, OFF

from .words import AUTOMATIC, TIMES, Words

AS_SOURCE = "Same as the source"
# By the ratio as it is typed.
ASPECTS = {
    "9:16": "9:16 (vertical)", "4:5": "4:5 (portrait)", "1:1": "1:1 (square)", "4:3": "4:3 (classic)",
    "16:9": "16:9 (wide)", "21:9": "21:9 (ultrawide)", "2.39": "2.39:1 (cinema)",
}  # fmt: skip
STYLE_WORDS = {
    "handheld": Words("Handheld", "Standing, or moving gently"),
    "walking": Words("Walking", "Takes out the bob of each step"),
    "action": Words("Action", "Sport and bikes: follows quick turns"),
    "tripod": Words("Tripod", "Holds the view quite still"),
    "full-frame": Words("Full frame", "Fills the edges, so little is cropped"),
}
TRANSITION_LABELS = {"fade": "Cross-fade"} | {
    kind + way: f"{kind.capitalize()} {way}"
    for kind in ("wipe", "slide")
    for way in ("left", "right", "up", "down")
}

# fmt: off
SETTING_WORDS = {
    "mode": Words(
        "View", "Follow the camera's moves smoothly, or hold the view still as a tripod would.",
        {"smooth": "Glides", "lock": "Stands still"}),
    "start": Words("In point", "Where the part that is steadied and exported begins."),
    "end": Words("Out point", "Where the part that is steadied and exported ends.", {None: "The end"}),
    "whole_clip": Words(
        "Analyse the whole clip",
        "Keeps one analysis for any in and out points. Off analyses only the range."),
    "fps": Words("Frame rate", "How fast numbered images play. Automatic is 25 fps."),
    "as_one": Words("One file", "Write a recording as one file, and not one for each chapter."),
    "chapters": Words("Join chapters", "Steady the chapters of a recording as one shot."),
    "one_pass": Words("One pass", "Analyse and write in one read, looking a few seconds ahead."),
    "detector": Words(
        "Track by", "How details to track are found. Corners cope better with blur. A change analyses again.",
        {"harris": "Corners (Harris)", "fast": "Spots (FAST)"}),
    "track_pre": Words(
        "Tracker's filters",
        "Cleans what the tracker sees of grainy footage, and leaves the picture as it is. "
        "A change analyses again.",
        {"": "None", "avgblur": "Soften the grain", "nlmeans=s=4": "Reduce noise (slow)"}),
    "smoothness": Words(
        "Smoothness",
        "Movement quicker than about this is shake. More is calmer, and crops more. "
        "Auto takes only the zoom that pays.", {AUTO: "Auto"}),
    "model": Words(
        "Correct", "What is taken out of the picture. Leave wobble out if it looks like rubber.",
        {"translation": "Shift only", "similarity": "Shift, roll, zoom", "mesh": "All, with wobble"}),
    "strength": Words("Strength", "How much of the shake to take out. Less keeps a handheld feel."),
    "pan_strength": Words("Pan", "How much of the shake to the left and right is taken out."),
    "tilt_strength": Words("Tilt", "How much of the shake up and down is taken out."),
    "roll_strength": Words("Rocking", "How much of the rocking from side to side is taken out."),
    "zoom_strength": Words("Breathing", "How much of the quick changes of size is taken out."),
    "mesh_strength": Words("Wobble", "How much of the jelly-like wobble is taken out. Less is more rigid."),
    "readout": Words(
        "Rolling shutter",
        "The sensor's time from its first row to its last. Set it if upright things lean in a pan: "
        "phones take 10 to 30 ms.", {None: "Measured"}),
    "ignore": Words("Ignore", "A part of the picture that says nothing of the camera's motion."),
    "hold": Words("Hold", "A subject that stays put, while the background moves."),
    "scene": Words("Scene", "The layer of the picture that is to stand still."),
    "gyro": Words(
        "Gyro log",
        "The record of the camera's turns. Automatic takes a log beside the clip, or else the camera's own. "
        "It is used only if it fits the picture.", {AUTO: AUTOMATIC, OFF: "Off"}),
    "gyro_offset": Words(
        "Gyro offset", "Moves the gyro's record later. Where it is right, the plot's dots lie on its line.",
        span=(-50, 50), step=0.1),
    "lens": Words(
        "Lens profile",
        "A profile of Gyroflow's, for steadier corners with a wide lens. Automatic measures the lens "
        "if the footage shows it.", {AUTO: AUTOMATIC, OFF: "Off"}),
    "straighten": Words(
        "Straighten lines", "Takes out the bend of a wide lens. It costs some of the picture's edges."),
    "max_zoom": Words(
        "Zoom limit", "The most that the picture is enlarged to hide its moving edges.", unit=TIMES),
    "zoom": Words(
        "Zoom", "One zoom for each shot, one that changes slowly with the need, or none, so that edges show.",
        {"constant": "One for each shot", "adaptive": "As needed", "none": "Never"}),
    "border": Words(
        "Edges", "Lets the picture's edge show where the zoom falls short, and says what to put beyond it.",
        {None: "Cropped away", "black": "Black", "edge": "Stretched", "mirror": "Mirrored",
         "blur": "Blurred", "fill": "Always filled"}),
    "full_frame": Words(
        "Fill the edges",
        "Fills the edges from other frames where that is sound, and zooms only for the rest."),
    "roll": Words("Rotate", "Turns the picture clockwise, to level it by hand. That takes some more zoom."),
    "horizon": Words(
        "Level the horizon", "Keeps each shot level, by the camera's sensor or by the lines in the picture.",
        {OFF: "Off", AUTO: "On"}),
    "horizon_strength": Words("Levelling", "How much of a slant is levelled. Less keeps some of a bank."),
    "size": Words("Size", "The result's width and height in pixels.", {None: AS_SOURCE}),
    "aspect": Words(
        "Aspect", "The result's shape. What is cut away gives room to steady, so it needs less zoom.",
        {None: AS_SOURCE}),
    "rescale": Words(
        "Enlarge the crop", "Enlarges the crop to the source's size. Off gives a smaller, unscaled picture."),
    "position_x": Words("Left to right", "Where a narrower crop lies in the picture.", unit="%"),
    "position_y": Words("Top to bottom", "Where a wider crop lies in the picture.", unit="%"),
    "follow": Words("Follow", "A subject that a crop of another shape keeps in view."),
    "keyframe": Words("Keyframes", "Values at some times. A setting eases from one to the next."),
    "add_cut": Words("Added cuts", "Where a new shot begins, although no cut was found."),
    "remove_cut": Words("Removed cuts", "Where the shot goes on, although a cut was found."),
    "speed": Words(
        "Speed", "Makes a hyperlapse of the frames that are sharp and line up best. It has no sound.",
        unit=TIMES, span=(1, 30), step=1),
    "pre": Words("Before stabilizing", "Filters for the picture as it was shot."),
    "post": Words("After stabilizing", "Filters for the steady picture."),
    "interpolation": Words(
        "Resampling", "How pixels are worked out when the picture moves. Sharper is slower.",
        {"bilinear": "Fast (bilinear)", "bicubic": "Sharp (bicubic)", "lanczos": "Sharpest (Lanczos)"}),
    "compare": Words("Before and after", "Writes the original and the result side by side."),
    "debug_view": Words(
        "Show the tracking",
        "Writes the original with the crop and the tracked points, in place of the result."),
    "skip_blurred": Words(
        "Skip blurred frames",
        "Of numbered images, leaves out those that are clearly more blurred than the rest."),
    "purpose": Words(
        "Purpose", "Writes what suits a use, whatever the source is.",
        {None: AS_SOURCE, "editing": "For editing", "sharing": "For sharing", "vertical": "Vertical"}),
    "container": Words(
        "File type", "The kind of file, for an export that is not given a name.",
        {"mp4": "MP4", "mov": "QuickTime (MOV)", "mkv": "Matroska (MKV)", "webm": "WebM", "mxf": "MXF"}),
    "codec": Words(
        "Codec", "How the video is compressed. H.264 plays everywhere; ProRes and DNxHR edit best.",
        {None: AS_SOURCE, "h264": "H.264", "hevc": "H.265 (HEVC)", "av1": "AV1", "vp9": "VP9",
         "prores": "Apple ProRes", "dnxhr": "Avid DNxHR", "ffv1": "FFV1 (lossless)"}),
    "crf": Words(
        "Quality (CRF)", "Lower looks better and makes a larger file. H.264 and H.265 stop at 51."),
    "preset": Words(
        "Encoder speed", "Slower makes a smaller file of the same quality.",
        {"ultrafast": "Fastest", "superfast": "Extremely fast", "veryfast": "Very fast", "faster": "Faster",
         "fast": "Fast", "medium": "Medium", "slow": "Slow", "slower": "Slower", "veryslow": "Very slow",
         "placebo": "Slowest"}),
    "bitrate": Words("Bit rate", "An average that sets the file's size, in place of a quality."),
    "prores_profile": Words(
        "ProRes profile", "The kind of ProRes, from the smallest to the finest. 4444 holds transparency.",
        {"proxy": "422 Proxy", "lt": "422 LT", "standard": "422", "hq": "422 HQ", "4444": "4444",
         "xq": "4444 XQ"}),
    "dnxhr_profile": Words(
        "DNxHR profile", "The kind of DNxHR, from the smallest to the finest.",
        {"lb": "LB (offline)", "sq": "SQ (standard)", "hq": "HQ (high)", "hqx": "HQX (10 bits)",
         "444": "444 (full colour)"}),
    "audio": Words(
        "Sound", "Keep the sound as it is, write it for an editor or for any player, or leave it out.",
        {"copy": AS_SOURCE, "pcm": "Uncompressed", "aac": "AAC, for any player", "none": "No sound"}),
    "metadata": Words(
        "Camera's data", "Keep all that the camera wrote, such as the place, or leave it out for sharing.",
        {"copy": "Keep", "none": "Leave out"}),
    "hardware": Words(
        "Video hardware", "Whether the graphics card decodes and encodes. It is faster, for a larger file.",
        {AUTO: "Where it helps", "on": "Wherever it works", OFF: "Never"}),
    "encoder_threads": Words("Encoder threads", "Fewer leave more of the computer free during an export."),
    "memory_budget": Words(
        "Memory to use", "More makes an export faster. Automatic is a quarter of what is free.", step=256),
}
# fmt: on
