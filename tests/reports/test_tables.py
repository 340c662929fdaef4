"""The words in a report's tables."""

import re

import pytest

from microexpr.app.reports.data import data_sections
from microexpr.app.reports.page import Report
from microexpr.app.reports.section import Section
from microexpr.models.extraction.coverage import Coverage


@pytest.mark.parametrize(("folder", "name"), [("lab/pilot", "lab/pilot"), (".", "the top folder")])
def test_a_dataset_is_named_even_if_it_is_a_zips_top_level(folder, name):
    counts = dict.fromkeys(("rows", "clips", "cached", "subjects", "no_event_share"), 0)
    lists = dict.fromkeys(("no_event", "skipped", "failed", "warnings", "clip_warnings"), ())
    data = Coverage(folder=folder, database=None, sheet=None, class_counts={}, **counts | lists)
    [section] = data_sections(data)
    assert section.rows[0] == ("Dataset", f"{name}, read as your own clips")


def test_a_page_sets_only_the_columns_of_figures_to_the_right():
    scores = Section("Scores", [("1", "12.5%", "3"), ("2", "–", "none")], ("", "UAR", "Note"))
    page = Report("Tables", "", {"fps": 200}, [scores]).html().decode()
    assert re.findall('<t[hd][^<>]* class="figure">([^<]*)', page) == ["UAR", "12.5%", "–"]
