"""A zip of a run opens as its folder does."""

import io
import shutil
import zipfile
from pathlib import Path

import pytest
from commands import pursuit, refusal, result_of


def zipped(entries):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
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
