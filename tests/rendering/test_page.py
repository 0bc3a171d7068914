"""The shared page frame: escaping, printing, copying and downloads."""

import csv

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from sepsis_warehouse.rendering import formats
from sepsis_warehouse.rendering.beeswarm import plot_beeswarm
from sepsis_warehouse.rendering.charts import SYNTHETIC_NOTICE, Chart
from sepsis_warehouse.rendering.page import render_page
from sepsis_warehouse.rendering.tables import Column, Table
from tests.support.browser import open_tab, print_to_text

TEMPLATE = """{% extends "page.html" %}{% from "parts.html" import figure %}{% block content %}
{{ small }}{{ figure(chart, "Risk by hour") }}<details><summary>More</summary>{{ wide }}</details>
{% endblock %}"""
WIDE = pd.DataFrame(np.random.default_rng(0).random((60, 14)).round(3)).add_prefix("c")


def create_chart():
    with Chart("Risk") as chart:
        chart.axes.plot([0, 1], [0.1, 0.3], label="The stack")
    return chart


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    directory = tmp_path_factory.mktemp("page")
    small = pd.DataFrame(
        {"name": ["=1+1", "µg"], "auroc": [0.917, np.nan], "low": [0.89, np.nan], "high": [0.943, np.nan]}
    ).assign(change=[-1234, 5])
    columns = [
        Column("name", "Model"),
        Column("auroc", "AUROC", formats.format_decimal, ("low", "high")),
        Column("change", "Change", formats.format_count),
    ]
    wide = [Column(name, "Sensitivity", formats.format_decimal, ("c0", "c1")) for name in WIDE]
    (directory / "template.html").write_text(TEMPLATE)
    text = render_page(
        directory / "template.html",
        title="A page",
        is_synthetic=True,
        small=Table(small, columns, "models"),
        wide=Table(WIDE, wide),
        chart=create_chart(),
    )
    (directory / "out.html").write_text(text, encoding="utf-8")
    with open_tab() as tab:
        tab.goto((directory / "out.html").as_uri())
        yield tab


def download_file(page, link, directory):
    with page.expect_download() as started:
        page.get_by_role("link", name=link).first.click()
    file = directory / started.value.suggested_filename
    started.value.save_as(file)
    return file


@pytest.mark.parametrize("paper", ["A4", "Letter"])
def test_print_keeps_all_columns_and_marks_synthetic_pages(page, paper):
    sheets = print_to_text(page, paper)

    printed = "".join("".join(sheets).split())
    for row in WIDE.to_numpy():
        assert "".join(f"{value:.3f}({row[0]:.3f}to{row[1]:.3f})" for value in row[1:]) in printed
    assert len(sheets) > 1 and all("say nothing about real patients" in sheet for sheet in sheets)


def test_copied_table_pastes_as_cells(page):
    page.evaluate("getSelection().selectAllChildren(document.querySelector('table'))")
    page.keyboard.press("Control+C")
    sheet = page.context.new_page()
    sheet.set_content("<textarea></textarea>")
    sheet.press("textarea", "Control+V")

    assert [line.split("\t") for line in sheet.input_value("textarea").strip().splitlines()] == [
        ["Model", "AUROC", "Change"],
        ["=1+1", "0.917 (0.890 to 0.943)", "−1,234"],
        ["µg", "–", "5"],
    ]


def test_csv_download_has_plain_numbers_and_escapes_formulas(page, tmp_path):
    file = download_file(page, "CSV", tmp_path)

    assert file.name == "synthetic-models.csv"
    assert list(csv.reader(file.read_text(encoding="utf-8-sig").splitlines())) == [
        ["Model", "AUROC", "AUROC, low", "AUROC, high", "Change", "Data"],
        ["'=1+1", "0.917", "0.890", "0.943", "-1234", "synthetic"],
        ["µg", "", "", "", "5", "synthetic"],
    ]


def test_chart_download_includes_title_legend_and_notice(page, tmp_path):
    viewer = page.context.new_page()
    viewer.goto(download_file(page, "SVG", tmp_path).as_uri())

    bounds = viewer.locator("svg").bounding_box()
    for text in ("Risk by hour", "The stack", SYNTHETIC_NOTICE):
        box = viewer.locator("text", has_text=text).bounding_box()
        assert 0 <= box["y"] < box["y"] + box["height"] <= bounds["height"]
    with Image.open(download_file(page, "PNG", tmp_path)) as image:
        assert image.width == pytest.approx(bounds["width"] * 300 / 96, abs=2)
        assert image.convert("RGB").getpixel((0, 0)) == (255, 255, 255)


def test_top_link_scrolls_to_top(page):
    page.evaluate("scrollTo(0, 1e5)")
    assert page.evaluate("scrollY") > 0

    page.get_by_role("link", name="Top").click()

    assert page.evaluate("scrollY") == 0


def test_chart_save_marks_only_synthetic_data(tmp_path):
    chart = create_chart()
    chart.save(tmp_path / "synthetic.v1", is_synthetic=True)
    chart.save(tmp_path / "real", is_synthetic=False)

    assert SYNTHETIC_NOTICE in (tmp_path / "synthetic.v1.svg").read_text(encoding="utf-8")
    assert SYNTHETIC_NOTICE not in (tmp_path / "real.svg").read_text(encoding="utf-8")
    with Image.open(tmp_path / "synthetic.v1.png") as marked, Image.open(tmp_path / "real.png") as plain:
        assert marked.height > plain.height


def test_tables_and_charts_escape_text(tmp_path):
    name = "<b>&$x$"
    frame = pd.DataFrame({name: [0.5, np.nan], "text": [name, name]})
    columns = [
        Column("text", name),
        Column("text", name),
        Column(name, "", formats.format_decimal, shade="bar"),
    ]
    (tmp_path / "template.html").write_text("{{ table }}")

    chart = plot_beeswarm(frame[[name]].fillna(0), frame[[name]]).render_html(name, False)
    table = render_page(
        tmp_path / "template.html", title="", is_synthetic=False, table=Table(frame, columns, caption=name)
    )

    assert "<b>" not in chart + table
    assert "&lt;b&gt;&amp;$x$" in chart and table.count("&lt;b&gt;&amp;$x$") == 7
