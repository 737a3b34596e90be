"""A zip of a run opens as its folder does, and neither can take more memory than it is allowed."""

import io
import shutil
import struct
import tracemalloc
import zipfile
from pathlib import Path

import numpy as np
import pytest
from commands import pursuit, refusal, result_of

from pursuit.batch import load_run

STORED = Path(__file__).with_name("format_2") / "study/learners/checkpoint.npz"


def zipped(entries, method=zipfile.ZIP_DEFLATED):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", method) as archive:
        for name, data in entries.items():
            archive.writestr(name, data)
    return file.getvalue()


def test_evaluate_opens_a_zip_however_the_folder_was_zipped():
    pursuit("train --episodes 50 --out run")
    expected = result_of("evaluate run --episodes 20")
    shutil.make_archive("flat", "zip", "run")
    checkpoint = Path("run/checkpoint.npz").read_bytes()
    finder = {"my run/checkpoint.npz": checkpoint, "__MACOSX/my run/._checkpoint.npz": b"x"}
    Path("Mac.ZIP").write_bytes(zipped(finder | {"../stray": b"x"}))
    for name in ("flat.zip", "Mac.ZIP"):
        assert result_of("evaluate --episodes 20", name) == expected
    assert not Path("../stray").exists()


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"text", "not a zipped run"),
        (zipped({"a.txt": b""}), "this has 0"),
        (zipped({"a/checkpoint.npz": b"", "b/checkpoint.npz": b""}), "this has 2"),
        (zipped({"checkpoint.npz": zipped({"x.npy": b""})}), "the checkpoint is damaged"),
        (zipped({"checkpoint.npz": bytes(3_000_000)}), "once unpacked"),
        (zipped({"checkpoint.npz": zipped({"x.npy": bytes(3_000_000)})}), "once unpacked"),
    ],
    ids=["text", "no run", "two runs", "damaged", "large", "large inside"],
)
def test_a_zip_that_cannot_be_opened_is_named(data, cause):
    Path("run.zip").write_bytes(data)
    message = refusal("evaluate run.zip --max-memory 0.002")
    assert "run.zip" in message
    assert cause in message


def peak_of_refusal(run):
    tracemalloc.start()
    try:
        return refusal("evaluate --max-memory 0.002", run), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def understated(data):
    """A zip that says that its last file has a hundred bytes."""
    data = bytearray(data)
    struct.pack_into("<I", data, data.rindex(b"PK\1\2") + 24, 100)
    return bytes(data)


def spoilt(data):
    return data[:60] + b"\xff" * 20 + data[80:]


def array_claiming(shape, dtype="<f8"):
    header = {"descr": dtype, "fortran_order": False, "shape": shape}
    np.lib.format.write_array_header_1_0(file := io.BytesIO(), header)
    return file.getvalue()


def checkpoint_with(name, data, method=zipfile.ZIP_STORED):
    with zipfile.ZipFile(STORED) as archive:
        entries = {entry: archive.read(entry) for entry in archive.namelist() if entry != name}
    return zipped(entries | {name: data}, method)


ZEROS, NOISE = bytes(10_000_000), np.random.default_rng(0).bytes(2000)
CHECKPOINTS = {
    "bzip2 bomb": (lambda: understated(zipped({"x.npy": ZEROS}, zipfile.ZIP_BZIP2)), "bzip2"),
    "damaged LZMA": (lambda: spoilt(zipped({"x.npy": NOISE}, zipfile.ZIP_LZMA)), "LZMA"),
    "deflated bomb": (lambda: checkpoint_with("header.npy", ZEROS, zipfile.ZIP_DEFLATED), "once"),
    "false shape": (lambda: checkpoint_with("header.npy", array_claiming((10**13,))), "claims"),
    "empty rows": (
        lambda: checkpoint_with("episodes.steps.npy", array_claiming((10**12, 0))),
        "once unpacked",
    ),
    "endless header": (lambda: checkpoint_with("header.npy", b"\x93NUMPY\2\0" + NOISE), "damaged"),
}


@pytest.mark.parametrize("name", CHECKPOINTS)
def test_a_checkpoint_cannot_outgrow_max_memory_in_a_folder_or_in_a_zip(name):
    make, cause = CHECKPOINTS[name]
    Path("run").mkdir()
    Path("run/checkpoint.npz").write_bytes(data := make())
    Path("run.zip").write_bytes(zipped({"checkpoint.npz": data}))
    refusal("evaluate nowhere")  # so that no import is measured
    for run in ("run", "run.zip"):
        message, peak = peak_of_refusal(run)
        assert run in message
        assert cause in message
        assert peak < 2_000_000


@pytest.mark.parametrize("method", [zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA, zipfile.ZIP_DEFLATED])
@pytest.mark.parametrize(
    ("spoil", "contents"), [(understated, ZEROS), (spoilt, NOISE)], ids=["lie", "dent"]
)
def test_a_zip_that_lies_or_is_damaged_is_refused_within_max_memory(method, spoil, contents):
    Path("run.zip").write_bytes(spoil(zipped({"checkpoint.npz": contents}, method)))
    refusal("evaluate nowhere")
    message, peak = peak_of_refusal("run.zip")
    assert message.startswith("Error: run.zip: ")
    assert "damaged" in message
    assert peak < 3_000_000  # Windows' zlib takes a little more


def test_a_checkpoint_as_we_write_it_needs_no_max_memory_but_its_own(monkeypatch):
    monkeypatch.setattr("pursuit.batch.runs.archives.GIB", 1)
    assert load_run(STORED.parent).episodes_done == 9
