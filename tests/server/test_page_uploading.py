"""Maps and runs on their way in and out, and the warning before a tab is closed, in Chromium."""

import io
import zipfile
from contextlib import contextmanager

import numpy as np
import pytest
from browsing import (
    answered,
    button,
    covers,
    download,
    field,
    metric,
    press,
    train,
    upload,
)
from commands import pursuit
from PIL import Image
from playwright.sync_api import expect

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("page")]


@contextmanager
def questions(page):
    """The kinds of the browser's own dialogs in the block, each of which is answered with Stay."""
    asked = []

    def stay(dialog):
        asked.append(dialog.type)
        dialog.dismiss()

    page.on("dialog", stay)
    yield asked
    page.remove_listener("dialog", stay)


def test_leaving_a_trained_model_is_warned_of_and_stay_works(visit, url):
    page = visit(url, may_fail_to_load=True)
    train(page, 3)
    with questions(page) as asked:
        page.evaluate("location.assign('/readyz')")
        press(page, "Next episode")
        expect(metric(page, "Episode")).to_have_text("4")
        assert asked == ["beforeunload"]
        download(page, "Run")
        expect(page.locator("[data-unsaved]")).to_have_count(0)
        page.reload()
        expect(metric(page, "Episode")).to_have_text("4")
        assert asked == ["beforeunload"]


def test_an_interrupted_upload_is_told_of_and_the_model_is_kept(visit, url):
    page = visit(url, may_fail_to_load=True)
    press(page, "Step")
    expect(metric(page, "Step")).to_have_text("1")
    page.evaluate("""() => {
      const read = FileReader.prototype.readAsDataURL;
      FileReader.prototype.readAsDataURL = function (part) {
        if (part.size > 1) read.call(this, part);  // the last part, of one byte, never goes
      };
    }""")
    for interrupt in (lambda: press(page, "Stop"), page.reload):
        upload(page, "run.zip", bytes(2**20 + 1))
        expect(page.get_by_role("progressbar", name="Uploading")).to_be_visible()
        interrupt()
        expect(page.get_by_role("alert")).to_contain_text("The upload of run.zip was interrupted")
        expect(metric(page, "Step")).to_have_text("1")


def test_a_double_click_downloads_one_file_and_says_nothing(page):
    files = []
    page.on("download", note := lambda file: files.append(file.suggested_filename))
    with page.expect_download():
        button(page, "Run").dblclick()
    expect(page.get_by_role("progressbar")).to_have_count(0)
    assert page.get_by_role("alert").count() == 0
    download(page, "Map")
    page.remove_listener("download", note)
    assert files == ["pursuit-run.zip", "map.txt"]


def test_a_download_has_every_file_of_the_run(page, tmp_path):
    tiny = "--map ring --episodes 4 --step-limit 5 --engine mesa"
    pursuit(f"train {tiny} --evaluate-every 2 --frozen-episodes 2 --out run")
    with zipfile.ZipFile(sent := io.BytesIO(), "w") as archive:
        archive.write("run/checkpoint.npz")
    upload(page, "run.zip", sent.getvalue())
    expect(page.get_by_role("alert")).to_contain_text("Opened run.zip")
    zipfile.ZipFile(io.BytesIO(download(page, "Run"))).extractall()
    ours, theirs = tmp_path / "pursuit-run", tmp_path / "run"
    assert {f.name for f in ours.iterdir()} == {f.name for f in theirs.glob("[!.]*")}
    assert (ours / "frozen.csv").read_bytes() == (theirs / "frozen.csv").read_bytes()


def test_a_photograph_is_shown_before_it_becomes_a_map(page):
    pixels = np.random.default_rng(0).integers(200, 256, (12, 16), np.uint8)
    Image.fromarray(pixels).save(photograph := io.BytesIO(), "png")
    upload(page, "holiday.png", photograph.getvalue())
    expect(page.get_by_role("img", name="The map as it was read")).to_be_visible()
    press(page, "Cancel")
    expect(page.locator("dialog[open]")).to_have_count(0)
    expect(page.locator(".matchup")).to_contain_text("on the map thesis")


def test_a_maps_own_marks_can_be_named(page):
    upload(page, "farm.txt", "ggTg\ngggg\n~ggg\n")
    marks = page.get_by_label("Marks that are wall")
    marks.fill("?")
    expect(page.get_by_role("alert")).to_contain_text("the map's marks are 'G' 'T' '~'")
    expect(button(page, "Use this map")).to_be_disabled()
    answered(page, lambda: marks.fill("T~"))
    press(page, "Use this map")
    expect(page.locator(".matchup")).to_contain_text("on the map farm.txt")
    assert [covers(page, "walls", x, y) for x, y in [(2, 2), (0, 0), (1, 1)]] == [True, True, False]


def test_one_press_takes_a_city_with_a_preset_and_a_limit_that_suit_it(page):
    field(page, "preset").select_option("portable")
    field(page, "evader").select_option("random")
    upload(page, "city.txt", "\n".join(["." * 150] * 100))
    expect(page.locator(".preview")).to_contain_text("portable and a limit of 1,000 steps")
    press(page, "Use this map")
    expect(page.locator(".matchup")).to_contain_text("on the map city.txt")
    expect(button(page, "Apply")).to_be_disabled()
    for name, value in {"preset": "portable", "step_limit": "1000", "evader": "random"}.items():
        expect(field(page, name)).to_have_value(value)
