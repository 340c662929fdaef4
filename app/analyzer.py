"""The library as the settings have it. HTTP, the command line and Python all call this."""

from collections.abc import Callable, Sequence
from copy import copy

import torch

from microexpr.app.settings import Settings
from microexpr.core.engine import Engine
from microexpr.core.errors import Code, SetupError
from microexpr.core.limits import Limits
from microexpr.core.media.pool import DECODERS
from microexpr.core.media.source import Source
from microexpr.core.options import Options
from microexpr.core.results import Analysis
from microexpr.core.simulation.sample import sample_frames
from microexpr.core.spotting.options import SpotOptions
from microexpr.core.spotting.results import Segment, Spotting
from microexpr.models.evaluation.work import Progress, unreported
from microexpr.models.recognition import analyze
from microexpr.models.spotting.spot import spot
from microexpr.models.store import ModelStore

_SAMPLE_FPS = 200
_DECODER_SECONDS = 30


def devices(name: str) -> list[str]:
    """The devices that a setting stands for: `auto` is every GPU, or else the CPU."""
    if name != "auto":
        return [name]
    gpus = torch.cuda.device_count() if torch.cuda.is_available() else 0
    return [f"cuda:{index}" for index in range(gpus)] or ["cpu"]


class Analyzer:
    """An engine and a store of models. Make one and keep it; threads may share it.

    One that is `isolated` decodes files in other processes, and so outlives a decoder's crash.
    """

    def __init__(self, settings: Settings, *, isolated: bool = False) -> None:
        limits = settings.limits
        if isolated and limits.decoder_seconds is None:
            limits = limits.model_copy(update={"decoder_seconds": _DECODER_SECONDS})
        self.engine = Engine(
            settings.device,
            weights_dir=settings.weights_dir,
            limits=limits,
            batch_frames=settings.batch_frames,
        )
        self.store = ModelStore(settings.models_dir)

    def analyze(self, source: Source, options: Options) -> Analysis:
        """Analyse one clip. This blocks."""
        return analyze(source, options, engine=self.engine, store=self.store)

    def spot(
        self,
        source: Source,
        options: SpotOptions,
        *,
        progress: Progress = unreported,
        keep: Callable[[Segment], object] | None = None,
        kept: Sequence[Segment] = (),
    ) -> Spotting:
        """Find the events of one recording. This blocks. `keep` and `kept` let it be resumed."""
        engine, store = self.engine, self.store
        return spot(
            source, options, engine=engine, store=store, progress=progress, keep=keep, kept=kept
        )

    def self_test(self) -> None:
        """Load and warm every stage on a simulated smile, and raise unless it is found."""
        if self.engine.limits.decoder_seconds:
            # One more than the clips, for a second pass in search of the reference frame.
            DECODERS.prepare(self.engine.clips_at_once + 1)
        # The configured limits may lie below the sample's size. The copy shares the networks.
        engine = copy(self.engine)
        engine.limits = Limits()
        frames = sample_frames(engine.landmarker())
        options = Options.checked(fps=_SAMPLE_FPS)
        if analyze(frames, options, engine=engine, store=self.store).event is None:
            raise SetupError(Code.UNAVAILABLE, "A simulated smile was analysed and not found.")
