"""Check a GPU against the CPU, and then time each way of running on it.

    PYTHONPATH=src python -m benchmarks.gpu

It needs no installation, PyAV or weights: only torch, numpy, scipy, scikit-image, pydantic,
platformdirs, safetensors, tflite and threadpoolctl. With the whole package installed, `--files`
also times files to results. It fails if the two devices' landmarks differ by over 0.01 px, or
their events at all.
"""

import argparse
import os
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import cycle
from pathlib import Path
from time import perf_counter

import numpy as np
import torch
from PIL import Image
from skimage import data

from microexpr.core.batching import Execution
from microexpr.core.engine import Engine
from microexpr.core.face.landmarks import Face
from microexpr.core.features.curves import Features
from microexpr.core.findings import find
from microexpr.core.measurement import Measurement, Meter
from microexpr.core.media.clip import Frame
from microexpr.core.options import Options
from microexpr.core.simulation.portrait import Portrait
from microexpr.core.simulation.render import Simulation
from microexpr.core.simulation.scene import Course, Movement, Scene, blink, expression
from microexpr.core.tracking.reference import Reference

FPS = 200
TOLERANCE_PX = 0.01
# Actions, their size in pixels, and the scene. The last is large enough to need the relay.
SCENES = [
    ("12", 1, Scene()),
    ("15", 2, Scene(blinks=(blink(60, FPS, 0.15),), seed=1)),
    ("1+2", 1.5, Scene(interocular_px=100, seed=2)),
    ("L4", 12, Scene(head_px=10, seed=3)),
]
# The x and the y of the astronaut's 66 landmarks, as the face mesh places them.
LANDMARKS = """
178 179 179 181 185 191 200 211 222 234 245 255 262 267 269 271 272 187 192 198 206 216 235 245 253
259 264 225 225 224 224 211 218 224 229 237 194 198 206 213 207 200 237 245 252 256 250 243 201 208
217 223 230 239 246 237 229 223 216 209 218 223 229 229 223 218
102 113 124 136 147 157 167 174 177 175 169 160 151 140 129 118 106 93 88 86 87 91 92 89 89 91 97
102 111 120 128 130 133 134 133 131 100 97 97 103 104 103 104 99 100 103 106 106 139 138 139 140 139
140 141 151 155 155 154 149 141 142 142 149 150 149
"""


class Clip:
    """A simulated clip of 100 frames in host memory."""

    def __init__(self, actions: str, peak_px: float, scene: Scene) -> None:
        face = Face(np.array(LANDMARKS.split(), float).reshape(2, -1).T)
        portrait = Portrait(np.array(Image.fromarray(data.astronaut()).convert("L")), face)
        shape = expression(actions, portrait.landmarks, np.random.default_rng(0))
        movement = Movement(shape, peak_px, Course(10, 28, 55))
        simulation = Simulation(portrait, replace(scene, movements=(movement,)))
        self.pixels, self.face = list(simulation.frames()), Face(simulation.landmarks_px)

    def measured(self, engine: Engine, count: int) -> Measurement:
        """`count` frames of the clip, played forwards and backwards."""
        played = zip(range(count), cycle(self.pixels + self.pixels[::-1]), strict=False)
        frames = [Frame(number, number / FPS, pixels) for number, pixels in played]
        options = Options(landmarks=self.face.landmarks.tolist())
        with engine.computing():
            return Meter(Reference(frames[0], self.face, {}), options, engine).measure(frames, FPS)

    def findings(self, engine: Engine) -> tuple[np.ndarray, list[tuple[int | None, ...]]]:
        """The landmarks' motion in pixels, and each event's frames."""
        found = find(self.measured(engine, len(self.pixels)))
        events = [(each.onset_frame, each.apex_frame, each.offset_frame) for each in found.events]
        return found.features.landmarks_px, events

    def features(self, engine: Engine, count: int) -> None:
        """Flow to features: MDMO, and the CLM, LBP and flow curves."""
        measurement = self.measured(engine, count)
        never, sites = np.zeros(count, bool), np.zeros(len(measurement.canvas.sites))
        features = Features(measurement, never, never, sites)
        features.mdmo(slice(0, count))
        features.curves(np.zeros(count), with_xy=False)


def agrees(clips: list[Clip], cpu: Engine, engine: Engine) -> bool:
    """The clips run all at once, so that shared batches are checked too."""
    with ThreadPoolExecutor(len(clips)) as pool:
        found = list(pool.map(lambda clip: clip.findings(engine), clips))
    pairs = list(zip(found, [clip.findings(cpu) for clip in clips], strict=True))
    # A frame that only one device measured leaves a NaN, which fails the comparison.
    apart_px = np.max([np.linalg.norm(a[0] - b[0], axis=-1).max() for a, b in pairs])
    same = all(a[1] == b[1] for a, b in pairs)
    print(f"  against the CPU: {apart_px:.4f} px at most, {'the same' if same else 'OTHER'} events")
    return bool(apart_px <= TOLERANCE_PX and same)


def rate(work: Callable[[int], object], frames: int, threads: int) -> float:
    """Frames a second over two rounds of `threads` clips, after one that warms up and compiles."""
    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(work, range(threads)))
        start = perf_counter()
        list(pool.map(work, range(2 * threads)))
        return 2 * threads * frames / (perf_counter() - start)


def time_files(clip: Clip, engine: Engine) -> None:
    from microexpr.core.media.encode import write_video
    from microexpr.core.media.source import open_clip
    from microexpr.models.recognition import analyze
    from microexpr.models.store import ModelStore

    with tempfile.TemporaryDirectory() as folder:
        path, store, options = Path(folder) / "clip.mp4", ModelStore(Path(folder)), Options()
        write_video(path, clip.pixels, fps=FPS)

        def decode(_: int) -> int:
            return sum(1 for _ in open_clip(path, options, engine.limits).frames())

        def whole(_: int) -> object:
            return analyze(path, options, engine=engine, store=store)

        allowed = rate(decode, len(clip.pixels), os.cpu_count() or 1)
        reached = rate(whole, len(clip.pixels), engine.clips_at_once)
    print(f"  files to results: {reached:,.0f} frames/s; decoding alone allows {allowed:,.0f}")


def run(clips: list[Clip], engine: Engine, arguments: argparse.Namespace) -> bool:
    if not agrees(clips, Engine("cpu"), engine):
        return False
    count = arguments.frames
    in_memory = rate(lambda _: clips[0].features(engine, count), count, engine.clips_at_once)
    print(f"  host memory to features: {in_memory:,.0f} frames/s")
    if arguments.files:
        time_files(clips[0], engine)
    return True


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cuda", help="`cpu` tries the command without a GPU")
    parser.add_argument("--execution", nargs="+", type=Execution, default=list(Execution))
    parser.add_argument("--clips", type=int, default=len(SCENES), help="how many are checked")
    parser.add_argument("--frames", type=int, default=1000, help="in each timed clip")
    parser.add_argument("--files", action="store_true")
    arguments = parser.parse_args()
    engines = {each: Engine(arguments.device, execution=each) for each in arguments.execution}
    clips = [Clip(*scene) for scene in SCENES[: arguments.clips]]
    passed = []
    for execution, engine in engines.items():
        name = torch.cuda.get_device_name(engine.device) if engine.device.type == "cuda" else "CPU"
        print(f"{execution}, on {name}, with torch {torch.__version__}:", flush=True)
        passed.append(run(clips, engine, arguments))
    sys.exit(not all(passed))


if __name__ == "__main__":
    main()
