import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image
from scenes import CENTRE, SIZE, class_folders, gestures, photo, room, scene, track, varied_photos

from handcue import DatasetError, Recognizer, UsageError, teach
from handcue.datasets.render import View
from handcue.datasets.render.poses import make_pose

ELL, PINKY, EIGHT = make_pose("|...", "out"), make_pose("...|", "across"), make_pose("|.||", "across")
SIGNS = {"ell": ELL, "小指": PINKY, "victory": "peace"}


@pytest.fixture(scope="module")
def taught(tmp_path_factory):
    folder = tmp_path_factory.mktemp("teach")
    lesson = teach(class_folders(folder / "signs", SIGNS, 6), folder / "a.handcue")
    shutil.rmtree(folder / "signs")
    return folder / "a.handcue", lesson


def names(model, *poses, view=CENTRE):
    recognizer = Recognizer(model)
    return [name for pose in poses for name in gestures(recognizer.recognize(scene((pose, view)), "rgb"))]


def test_taught_postures_join_the_built_in_ones_and_win_over_them(taught):
    assert names(taught[0], ELL, PINKY, "peace", "palm", "one", EIGHT) == [
        "ell",
        "小指",
        "victory",
        "palm",
        "one",
        "unknown",
    ]
    assert taught[1].counts == dict.fromkeys(SIGNS, 6)
    assert taught[1].scores.accuracy == 1


def test_the_other_hand_far_away_and_in_video(taught):
    picture = scene((ELL, View(300, 200, 70, roll=20, left=True)))
    _, events = track(Recognizer(taught[0]), [(index / 10, picture) for index in range(6)])
    assert [event.gesture for event in events] == ["ell", "ell"]


def test_more_is_learned_without_the_old_photos(taught, tmp_path):
    lesson = teach(class_folders(tmp_path, {"eight": EIGHT, "ell": ELL}, 5, seed=1), model=taught[0])
    assert lesson.counts == {"eight": 5, "ell": 11, "victory": 6, "小指": 6}
    assert names(lesson.model, EIGHT, PINKY, "fist") == ["eight", "小指", "fist"]
    assert teach(tmp_path, model=lesson.model).counts == lesson.counts


def test_one_class_alone_without_the_built_ins(tmp_path):
    model = teach(class_folders(tmp_path, {"ell": ELL}, 5), built_ins=False).model
    assert (model.labels, names(model, ELL, "palm")) == (["ell"], ["ell", "unknown"])


def test_a_built_in_name_and_counter_examples(tmp_path):
    model = teach(class_folders(tmp_path, {"one": ELL, "unknown": "rock"}, 5)).model
    assert (len(model.labels), names(model, ELL, "one", "rock")) == (18, ["one", "one", "unknown"])


def test_classes_that_differ_only_in_direction(tmp_path):
    class_folders(tmp_path, {"this way": "one"}, 5, roll=85)
    for index, picture in enumerate(varied_photos("one", 5, seed=1, roll=85)):
        (tmp_path / "that way").mkdir(exist_ok=True)
        Image.fromarray(picture[:, ::-1]).save(tmp_path / "that way" / f"{index}.png")
    model = teach(tmp_path).model
    assert [names(model, "one", view=View(200, 150, 140, roll=85, left=left)) for left in (False, True)] == [
        ["this way"],
        ["that way"],
    ]


def test_an_idle_second_hand_is_not_learned(tmp_path):
    (tmp_path / "ell").mkdir()
    for index in range(5):
        hands = (ELL, View(100, 150 + index, 110)), ("stop", View(300, 130, 130, roll=175 + index))
        Image.fromarray(scene(*hands)).save(tmp_path / "ell" / f"{index}.png")
    assert names(teach(tmp_path).model, ELL) == ["ell"]


def test_the_command_reports_confusions_and_unusable_photos(cli):
    class_folders(Path("signs"), {"a": ELL}, 5)
    class_folders(Path("signs"), {"b": ELL}, 5, seed=1)
    Image.fromarray(room(*SIZE)).save("signs/a/wall.png")
    Path("signs/b/broken.jpg").write_text("broken")
    run = cli("teach", "signs", "--out", "mine.handcue")
    assert (run.status, run.err.count("\n"), "broken.jpg" in run.err) == (1, 1, True)
    for line in (
        "No hand was found in signs/a/wall.png",
        "Taught a (5), b (5)",
        "Cross-validated accuracy",
        "was taken for",
    ):
        assert line in run.out
    assert Recognizer("mine.handcue").gestures[18:20] == ("a", "b")


def test_bad_lessons_name_their_cause(tmp_path):
    Image.fromarray(photo()).save(tmp_path / "loose.png")
    with pytest.raises(DatasetError, match="folder of its name"):
        teach(tmp_path)
    (tmp_path / "wall").mkdir()
    Image.fromarray(room(*SIZE)).save(tmp_path / "wall" / "a.png")
    with pytest.raises(DatasetError, match="no hand was found in any readable file of 'wall'"):
        teach(tmp_path)
    with pytest.raises(UsageError, match="not a model file"):
        teach(tmp_path, tmp_path / "loose.png")
    with pytest.raises(UsageError, match="only the default model"):
        teach(tmp_path, model="bisl")


def test_teaching_needs_no_torch(tmp_path):
    program = "import sys; sys.modules['torch'] = sys.modules['sklearn'] = None; from handcue.cli import main; main()"
    command = [sys.executable, "-c", program]
    folder, out = class_folders(tmp_path / "signs", {"ell": ELL}, 2), tmp_path / "m"
    assert subprocess.run([*command, "teach", folder, "--out", out], capture_output=True).returncode == 0
    refusal = subprocess.run([*command, "train", "lenet", folder, "--out", out], capture_output=True, text=True)
    assert (refusal.returncode, "pip install '.[train]'" in refusal.stderr) == (2, True)
