"""The library as the settings have it. HTTP, the command line and Python all call this."""

from collections.abc import Callable, Sequence
from copy import copy

from microexpr.app.settings import Settings
from microexpr.core.engine import Engine
from microexpr.core.errors import Code, SetupError
from microexpr.core.limits import Limits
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


class Analyzer:
    """An engine and a store of models. Make one and keep it; threads may share it."""

    def __init__(self, settings: Settings) -> None:
        self.engine = Engine(
            settings.device,
            weights_dir=settings.weights_dir,
            limits=settings.limits,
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
        # The configured limits may lie below the sample's size. The copy shares the networks.
        engine = copy(self.engine)
        engine.limits = Limits()
        frames = sample_frames(engine.landmarker())
        options = Options.checked(fps=_SAMPLE_FPS)
        if analyze(frames, options, engine=engine, store=self.store).event is None:
            raise SetupError(Code.UNAVAILABLE, "A simulated smile was analysed and not found.")
