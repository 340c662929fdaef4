"""What a GPU needs of the pipeline, shown without one wherever that can be done."""

import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch

from microexpr.core import batching
from microexpr.core.analysis import examine
from microexpr.core.batching import Batcher, Execution
from microexpr.core.engine import Engine
from microexpr.core.errors import SetupError
from microexpr.core.instrument import Instrument
from microexpr.core.options import Options
from microexpr.core.presets import Method
from microexpr.core.tracking.canvas import HEIGHT, WIDTH, Canvas
from microexpr.core.tracking.pose import PoseSolver, crop_around, stabilise
from microexpr.core.tracking.reading import Reader


def assert_same(analysis, expected, *, within_px):
    for name in ("onset_frame", "apex_frame", "offset_frame"):
        found, wanted = ([getattr(e, name) for e in each.events] for each in (analysis, expected))
        assert found == wanted
    np.testing.assert_allclose(analysis.curves.clm, expected.curves.clm, atol=within_px)
    np.testing.assert_allclose(analysis.curves.lbp, expected.curves.lbp, atol=5e-3)


@pytest.mark.parametrize("execution", Execution)
def test_cuda_agrees_with_the_cpu(cuda, smile, clean, execution):
    analysis = examine(smile, Options(fps=100), Engine(execution=execution)).analysis
    assert analysis.provenance.device.startswith(cuda)
    assert_same(analysis, clean, within_px=0.01)


def test_a_missing_device_is_named():
    with pytest.raises(SetupError, match="'cuda:99' is not available"):
        Engine("cuda:99")


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_the_work_on_a_batch_never_waits_for_the_device(studio, preset):
    """The meta device holds no values, so it refuses whatever would read one."""
    pixels = studio.portrait.pixels
    canvas = Canvas(studio.portrait.face, pixels.shape, torch.device("meta"))
    crop = crop_around(canvas, [pixels] * 3, canvas.to_source)
    solver = PoseSolver(canvas, crop_around(canvas, [pixels], canvas.to_source))
    images = stabilise(canvas, crop, solver(crop, canvas.to_source)[0])
    reader = Reader(canvas, images[0], Method.of(Options(preset=preset)))
    assert all(len(each) == 3 and each.is_meta for each in Batcher(64)(reader, images))


def test_a_batch_is_one_graph_that_serves_every_face(studio):
    graphs = []
    compiled = torch.compile(
        batching._side_by_side,
        backend=lambda graph, _: graphs.append(graph) or graph,
        fullgraph=True,
    )
    for stretch in (1, 1.1):
        face = type(studio.portrait.face)(studio.portrait.face.landmarks * [1, stretch])
        images = torch.rand(1, 2, HEIGHT, WIDTH)
        reader = Reader(Canvas(face, (600, 600), images.device), images[0, 0], Method.of(Options()))
        state = {name: each[None] for name, each in reader.named_buffers(remove_duplicate=False)}
        torch.testing.assert_close(
            compiled(reader, state, images)[0][0], reader(images[0]).flow, atol=1e-3, rtol=0
        )
    assert len(graphs) == 1


@pytest.mark.filterwarnings("error:There is a performance drop")
@pytest.mark.parametrize("preset", ["default", "paper"])
def test_clips_that_share_batches_keep_their_own_results(studio, smile, preset, monkeypatch):
    clips = [smile[:20], studio.film(studio.movement("4"), frames=20, interocular_px=100, seed=3)]
    options, engine = Options(fps=100, preset=preset), Engine("cpu", batch_frames=32)
    alone = [examine(clip, options, engine).analysis for clip in clips]
    engine.batcher, sizes = Batcher(64), []
    run = engine.batcher._run
    monkeypatch.setattr(
        engine.batcher, "_run", lambda batch: sizes.append(len(batch)) or run(batch)
    )
    engine.batcher._runner.submit(wait_for, engine.batcher, slots=2)
    with ThreadPoolExecutor() as pool:
        together = pool.map(lambda clip: examine(clip, options, engine).analysis, clips)
        for analysis, expected in zip(together, alone, strict=True):
            assert_same(analysis, expected, within_px=1e-3)
    assert sizes == [2]


def wait_for(batcher, *, slots):
    deadline = time.monotonic() + 120
    while len(batcher._waiting) < slots:
        assert time.monotonic() < deadline
        time.sleep(0.01)


class Scale(Instrument):
    def __init__(self, factor):
        super().__init__()
        self.factor = torch.tensor(factor)

    def __call__(self, images):
        return (self.factor * images,)


def short_of_memory(monkeypatch, *, fitting_frames):
    def limited(like, states, images):
        if images.shape[:2].numel() > fitting_frames:
            raise torch.OutOfMemoryError
        return unlimited(like, states, images)

    unlimited = batching._side_by_side
    monkeypatch.setattr(batching, "_side_by_side", limited)
    return Batcher(256)


def test_the_batch_shrinks_when_memory_runs_out(monkeypatch):
    batcher, images = short_of_memory(monkeypatch, fitting_frames=70), torch.rand(250, 2, 2)
    assert torch.equal(batcher(Scale(3.0), images)[0], 3 * images)
    assert batcher.most_frames == 64


def test_a_device_with_no_memory_left_is_a_clear_error(monkeypatch, smile):
    engine = Engine("cpu")
    engine.batcher = short_of_memory(monkeypatch, fitting_frames=0)
    with pytest.raises(SetupError, match="no memory left"):
        examine(smile, Options(fps=100), engine)
    assert not engine.batcher._waiting
