"""What is published: a wheel that works away from the checkout, and its list of dependencies."""

import ast
import json
import os
import re
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def run(*command, **settings):
    result = subprocess.run(command, capture_output=True, text=True, **settings)
    assert result.returncode == 0, result.stderr
    return result.stdout


def distribution(requirement):
    return re.match(r"[\w-]+", requirement)[0].lower().replace("_", "-")


def imported_modules(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield node.module


def test_a_wheel_built_from_the_sdist_runs_the_main_job_elsewhere(clips, tmp_path):
    site = tmp_path / "site"
    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, ROOT)
    (wheel,) = tmp_path.glob("*.whl")
    run(sys.executable, "-m", "pip", "install", "--no-deps", "--no-index", "--target", site, wheel)
    elsewhere = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(site)}}

    origin = run(sys.executable, "-c", "import microexpr; print(microexpr.__file__)", **elsewhere)
    printed = run(site / "bin" / "microexpr", "analyze", clips / "smile.mp4", "--json", **elsewhere)

    assert Path(origin.strip()).is_relative_to(site)
    assert {path.name for path in site.iterdir() if not path.suffix} == {"bin", "microexpr"}
    assert (site / "microexpr" / "py.typed").is_file()
    assert json.loads(printed)["emotion"]["label"] == "positive"


def test_the_dependencies_are_what_the_source_imports_and_are_all_locked():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    declared = {
        *map(distribution, project["dependencies"] + project["optional-dependencies"]["fan"])
    }
    locked = re.findall(r"^([\w-]+)==", (ROOT / "requirements.lock").read_text(), re.MULTILINE)

    files = [path for layer in ("app", "models", "core") for path in (ROOT / layer).rglob("*.py")]
    modules = {name.partition(".")[0] for path in files for name in imported_modules(path)}
    owners = packages_distributions()
    foreign = modules - sys.stdlib_module_names - {"microexpr"}

    assert declared == {distribution(owners[module][0]) for module in foreign} | {"pip"}
    assert declared <= set(locked)
