"""One service that asks for a key, simulated footage, and jobs on it."""

from contextlib import contextmanager
from zipfile import ZipFile

import numpy as np
import pytest
from PIL import Image

from microexpr.app.analyzer import Analyzer
from microexpr.app.settings import Settings
from microexpr.core.media.encode import write_video
from microexpr.core.simulation.portrait import Portrait
from microexpr.core.simulation.render import Simulation
from microexpr.core.simulation.scene import Course, Movement, Scene, blink, expression
from tests.app.serving import running_server
from tests.viewer.browser import browser, watched_page  # noqa: F401
from tests.viewer.service import APEXES, FIRST_IMAGE, FPS, KEY, finished_job


@pytest.fixture(scope="package")
def server(tmp_path_factory):
    with running_server(tmp_path_factory.mktemp("data"), {"MICROEXPR_API_KEY": KEY}) as running:
        running.client.headers["Authorization"] = f"Bearer {KEY}"
        yield running


@pytest.fixture(scope="package")
def client(server):
    return server.client


@pytest.fixture(scope="package")
def film(tmp_path_factory):
    """Frames on which each action in `apexes` is played around its apex."""
    engine = Analyzer(Settings(data_dir=tmp_path_factory.mktemp("library"))).engine
    portrait = Portrait.load(None, engine.landmarker())

    def frames(count, apexes, **conditions):
        rng = np.random.default_rng(0)
        movements = tuple(
            Movement(expression(code, portrait.landmarks, rng), 2.5, Course(at - 4, at, at + 6))
            for code, at in apexes.items()
        )
        small = {"fps": FPS, "width": 256, "height": 288, "interocular_px": 84, "head_px": 0.5}
        scene = Scene(frames=count, movements=movements, **small | conditions)
        return np.stack(list(Simulation(portrait, scene).frames()))

    return frames


@pytest.fixture(scope="package")
def footage(film, tmp_path_factory):
    """A recording, and a smile as a video, as a folder of frames and as a ZIP."""
    folder = tmp_path_factory.mktemp("footage")
    write_video(folder / "interview.mp4", film(130, APEXES, blinks=(blink(40, FPS),)), fps=FPS)
    smile = film(24, {"12": 10})
    write_video(folder / "smile.mp4", smile, fps=FPS)
    (folder / "EP01").mkdir()
    with ZipFile(folder / "EP02.zip", "w") as archive:
        for number, pixels in enumerate(smile, FIRST_IMAGE):
            Image.fromarray(pixels).save(path := folder / "EP01" / f"img{number}.png")
            archive.write(path, path.name)
    return folder


@pytest.fixture(scope="package")
def spotted(client, footage):
    return finished_job(client, "spot", footage / "interview.mp4")


@pytest.fixture
def recording(server, spotted):
    """The path of the interview's job, which nobody has reviewed."""
    (server.log.parent / spotted.removeprefix("/v1/") / "review.json").unlink(missing_ok=True)
    return spotted


@pytest.fixture
def visit(browser, client):  # noqa: F811
    """Opens the viewer at an address, as a context, with the key given already."""

    @contextmanager
    def opened(address="", **watching):
        with watched_page(browser, **watching) as page:
            page.add_init_script(
                f"location.host && sessionStorage.setItem('microexpr.key', '{KEY}')"
            )
            page.goto(f"{client.base_url}/#{address.removeprefix('/v1')}")
            yield page

    return opened
