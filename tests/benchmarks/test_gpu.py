import subprocess
import sys
from pathlib import Path

# A name that stands for `None` among the loaded modules can't be imported.
ON_A_BARE_MACHINE = """
import runpy, sys
absent = "av dbos fastapi plotly pydantic_settings rich sklearn typer"
sys.modules.update(dict.fromkeys(absent.split()))
runpy.run_module("benchmarks.gpu", run_name="__main__")
"""


def test_the_gpu_command_runs_without_video_service_or_weights():
    options = ["--device", "cpu", "--execution", "eager", "--clips", "1", "--frames", "8"]
    ran = subprocess.run(
        [sys.executable, "-c", ON_A_BARE_MACHINE, *options],
        cwd=Path(__file__).parents[2],
        capture_output=True,
        text=True,
    )
    assert ran.returncode == 0, ran.stderr
    assert "0.0000 px at most, the same events" in ran.stdout
    assert "host memory to features" in ran.stdout
