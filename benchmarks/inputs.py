"""The simulated inputs that `benchmarks.speed` times. Each is made once, and kept in a folder."""

from pathlib import Path

from benchmarks import recordings
from benchmarks.simulated_database import write_database
from microexpr.core.engine import Engine
from microexpr.core.simulation.options import SimulationOptions
from microexpr.core.simulation.portrait import Portrait
from microexpr.core.simulation.sample import simulate
from microexpr.core.simulation.scene import Scene
from microexpr.models.starter import split_portraits

DATABASE = "250-clips"  # JPEG frames of 640×480, in CASME II's layout
RECORDING = "recording.mp4"  # 30 s of 640×480 at 30 fps, with blinks and several movements
# One movement of 1 px. Unless it says otherwise, a clip is 100 frames of 640×480 at 200 fps.
CLIPS = {
    "100-frames.mp4": {},
    "10-frames.mp4": {"frames": 10, "onset_frame": 0, "apex_frame": 4, "offset_frame": 9},
    "1000-frames.mp4": {"frames": 1000},
    "280x340.mp4": {"width": 280, "height": 340},
    "4k.mp4": {"width": 3840, "height": 2160, "interocular_px": 400, "noise": 0},
}


def make(name: str, folder: Path, portraits: Path) -> Path:
    """The input's path. It gets that name only when whole, so a run may be interrupted."""
    path, unfinished = folder / name, folder / f"unfinished-{name}"
    if path.exists():
        return path
    folder.mkdir(parents=True, exist_ok=True)
    landmarker, portrait = Engine().landmarker(), split_portraits(portraits)[1][0]
    if name == DATABASE:
        write_database(unfinished, portraits, landmarker)
    elif name == RECORDING:
        unfinished.unlink(missing_ok=True)
        recordings.simulate(unfinished, Portrait.load(portrait, landmarker), Scene(900, 30))
    else:
        options = SimulationOptions(portrait=portrait, peak_px=1, **CLIPS[name])
        simulate(unfinished, options, landmarker)
    return unfinished.rename(path)
