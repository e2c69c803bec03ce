import gzip
import json
import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scenes import save_photo

from handcue import DatasetError
from handcue.datasets.example import Example
from handcue.datasets.readers import read_dataset
from handcue.datasets.splits import split

BOX = [0.25, 0.1, 0.75, 0.5]


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())


def facts(root):
    return [
        (e.path.name, e.labels, e.split, e.boxes is not None and e.boxes.round(3).tolist()) for e in read_dataset(root)
    ]


def numbered(count, person=lambda index: None, part=lambda index: None):
    return [
        Example(f"{index}", (str(index % 3),), split=part(index), person=person(index), pixels=np.array([index]))
        for index in range(count)
    ]


def test_class_folders_with_and_without_splits(tmp_path):
    for name in (
        "a/test/1.png",
        "a/ok/2.png",
        "a/__MACOSX/ok/._2.png",
        "a/loose.png",
        "b/Set-Train/ok/1.png",
        "b/valid/ok/x/2.png",
    ):
        save_photo(tmp_path / name)
    assert facts(tmp_path / "a") == [("2.png", ("ok",), None, False), ("1.png", ("test",), None, False)]
    assert facts(tmp_path / "b") == [("1.png", ("ok",), "train", False), ("2.png", ("ok",), "val", False)]


@pytest.mark.parametrize("names", ["[fist, ok]", "{0: fist, 1: ok}"])
@pytest.mark.parametrize("line", ["1 0.5 0.3 0.5 0.4", "\ufeff1 .5 .3 .5 .4\r\n\r\n", "1 0.25 0.1 0.75 0.2 0.5 0.5\n"])
@pytest.mark.parametrize("folder", ["train/{}", "{}/train"])
def test_yolo_as_people_save_it(tmp_path, names, line, folder):
    write(tmp_path / "data.yaml", f"\ufeffpath: /home/somebody/set\r\nnames: {names}\r\n")
    for stem, text in (("a", line), ("b", "")):
        save_photo(tmp_path / folder.format("images") / f"{stem}.png")
        write(tmp_path / folder.format("labels") / f"{stem}.txt", text)
    assert facts(tmp_path) == [("a.png", ("ok",), "train", [BOX]), ("b.png", (), "train", [])]


def test_every_bad_yolo_line_is_named(tmp_path):
    write(tmp_path / "data.yaml", "names: [fist]")
    save_photo(tmp_path / "images/a.png")
    write(tmp_path / "labels/a.txt", "0 .5 .5 .1 .1\n3 .5 .5 .1 .1\n0 200 100 50 50\n0 .5")
    with pytest.raises(DatasetError, match=r"a.txt:2: class id 3 .*a.txt:3: a box lies outside.*a.txt:4: expected"):
        read_dataset(tmp_path)


@pytest.mark.parametrize("size", ["<size><width>400</width><height>300</height></size>", ""])
def test_voc(tmp_path, size):
    box = "<bndbox><xmin>100.0</xmin><ymin>30</ymin><xmax>300</xmax><ymax>150</ymax></bndbox>"
    write(tmp_path / "Annotations/a.xml", f"<annotation>{size}<object><name>ok</name>{box}</object></annotation>")
    save_photo(tmp_path / "JPEGImages/a.jpg")
    assert facts(tmp_path) == [("a.jpg", ("ok",), None, [BOX])]
    shutil.copy(tmp_path / "Annotations/a.xml", tmp_path / "Annotations/b.xml")
    with pytest.raises(DatasetError, match=r"b\.xml: there is no picture"):
        read_dataset(tmp_path)


def test_a_bad_voc_box_and_a_yolo_label_without_a_picture_are_named(tmp_path):
    box = "<bndbox><xmin>100</xmin><ymin>30</ymin><xmax>900</xmax><ymax>150</ymax></bndbox>"
    write(tmp_path / "voc/a.xml", f"<annotation>\n\n<object><name>ok</name>{box}</object></annotation>")
    save_photo(tmp_path / "voc/a.jpg")
    with pytest.raises(DatasetError, match=r"a\.xml:3: a box lies outside"):
        read_dataset(tmp_path / "voc")
    write(tmp_path / "yolo/data.yaml", "names: [fist]")
    save_photo(tmp_path / "yolo/images/a.png")
    write(tmp_path / "yolo/labels/b.txt", "0 .5 .5 .1 .1")
    with pytest.raises(DatasetError, match=r"b\.txt: there is no picture"):
        read_dataset(tmp_path / "yolo")


def coco(name="a.jpg", **changes):
    images = [{"id": 7, "file_name": name, "width": 400, "height": 300}]
    boxes = [{"id": 1, "image_id": 7, "category_id": 3, "bbox": [100, 30, 200, 120], **changes}]
    return json.dumps({"images": images, "categories": [{"id": 3, "name": "ok"}], "annotations": boxes}, indent=1)


@pytest.mark.parametrize(
    ("file", "folder"), [("{}/_annotations.coco.json", "{}"), ("annotations/instances_{}2017.json", "images/{}2017")]
)
@pytest.mark.parametrize("name", ["a.jpg", r"C:\\Users\\somebody\\a.jpg"])
def test_coco(tmp_path, file, folder, name):
    for part in ("train", "val"):
        write(tmp_path / file.format(part), "\ufeff" + coco(name))
        save_photo(tmp_path / folder.format(part) / "a.jpg")
    assert facts(tmp_path) == [("a.jpg", ("ok",), part, [BOX]) for part in ("train", "val")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (coco(category_id=4), "json:19, annotation 1: class id 4"),
        (coco(bbox=[300, 0, 300, 50]), "json:19, annotation 1: a box lies outside"),
        (coco("b.jpg"), "json:5: there is no picture named b"),
    ],
    ids=["class", "box", "picture"],
)
def test_bad_coco_is_named_by_line(tmp_path, text, message):
    write(tmp_path / "set.json", text)
    save_photo(tmp_path / "a.jpg")
    with pytest.raises(DatasetError, match=message):
        read_dataset(tmp_path)


def test_hagrid(tmp_path):
    write(
        tmp_path / "ann_val/ok.json",
        json.dumps({"a": {"bboxes": [[0.25, 0.1, 0.5, 0.4]], "labels": ["ok"], "user_id": "u"}}),
    )
    save_photo(tmp_path / "ok/a.jpg")
    assert facts(tmp_path) == [("a.jpg", ("ok",), "val", [BOX])]
    assert read_dataset(tmp_path)[0].person == "u"


def test_mnist_as_npz_and_as_idx(tmp_path):
    images, labels = np.arange(2 * 12, dtype=np.uint8).reshape(2, 3, 4), np.uint8([7, 1])
    np.savez(tmp_path / "m.npz", x_train=images, y_train=labels, x_test=images[:1], y_test=labels[:1])
    for prefix, count in (("train", 2), ("t10k", 1)):
        for name, array in (("images-idx3-ubyte.gz", images[:count]), ("labels.idx1-ubyte", labels[:count])):
            content = bytes([0, 0, 8, array.ndim]) + np.array(array.shape, ">u4").tobytes() + array.tobytes()
            (tmp_path / f"{prefix}-{name}").write_bytes(gzip.compress(content) if name.endswith("gz") else content)
    for root in (tmp_path / "m.npz", tmp_path):
        examples = read_dataset(root)
        assert [(e.labels[0], e.split) for e in examples] == [("7", "train"), ("1", "train"), ("7", "test")]
        assert np.array_equal(examples[1].picture()[..., 0], images[1])


@given(st.integers(60, 200), st.integers(1, 8), st.integers(0, 99))
def test_no_person_is_in_two_splits_and_nothing_is_lost(count, each, seed):
    splits = split(numbered(count, lambda index: f"p{index // each}"), seed=seed)
    people = [{example.person for example in part} for part in (splits.train, splits.val, splits.test)]
    assert all(people)
    assert sum(map(len, people)) == len(set.union(*people))
    assert len(splits.train) + len(splits.val) + len(splits.test) == count
    assert {example.labels for example in splits.train} == {("0",), ("1",), ("2",)}


def test_copies_stay_together_or_are_reported():
    splits = split(numbered(60) + numbered(60))
    assert not {e.digest for e in splits.train} & {e.digest for e in splits.val + splits.test}
    splits = split(numbered(60, part=lambda _: "train") + numbered(5, part=lambda _: "test"))
    assert "5 duplicates across splits" in splits.notes[0]
    assert len(splits.train) + len(splits.val) == 55


def test_people_come_from_a_pattern(tmp_path):
    for index in range(30):
        write(tmp_path / "ab"[index % 2] / f"p{index // 4}_{index}.png", str(index))
    splits = split(read_dataset(tmp_path), group=r"(p\d+)_")
    assert not {e.path.name[:2] for e in splits.train} & {e.path.name[:2] for e in splits.val + splits.test}
    with pytest.raises(DatasetError, match="does not match"):
        split(read_dataset(tmp_path), group="person")
