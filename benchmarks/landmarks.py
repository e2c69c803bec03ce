"""How closely handcue's landmarks agree with MediaPipe's, and how much each jitters. Agreement is not truth."""

import numpy as np
from common import arguments, hagrid_val, linto, mediapipe, print_table

import handcue
from handcue.boxes import iou, long_sides
from handcue.skeleton import outline_box

STILL_FRAMES, SETTLING_FRAMES, SENSOR_NOISE = 40, 10, 3


def landmarks_at(box, hands):
    """The landmarks and handedness of the hand at a true box, if there is one."""
    for hand in hands:
        landmarks, side = (hand.landmarks, hand.handedness) if isinstance(hand, handcue.Hand) else hand.values()
        if iou(outline_box(np.array(landmarks))[None], box[None]).item() > 0.3:
            return np.array(landmarks)[:, :2], side
    return None


def true_boxes(picture, example):
    return example.boxes * (picture.shape[1::-1] * 2)


def agreement(recognizer, peer, photos):
    distances, sides = [], []
    _, theirs = peer([picture for picture, _, _ in photos], photos=True)
    for (picture, _, example), their_hands in zip(photos, theirs, strict=True):
        our_hands = recognizer.recognize(picture, color="rgb").hands
        for box in true_boxes(picture, example):
            if (ours := landmarks_at(box, our_hands)) and (other := landmarks_at(box, their_hands)):
                distances.append(np.linalg.norm(ours[0] - other[0], axis=1).mean() / long_sides(box))
                sides.append(ours[1] == other[1])
    return len(sides), f"{100 * np.mean(distances):.1f}%", f"{100 * np.mean(sides):.1f}%"


def jitter(recognizer, peer, photos):
    """A landmark's mean move between frames, on photos repeated at 30 fps under fresh sensor noise."""
    rng, moves = np.random.default_rng(0), []
    for picture, _, example in photos[:: len(photos) // 20]:
        noisy = picture + rng.normal(0, SENSOR_NOISE, (STILL_FRAMES, *picture.shape))
        frames, tracker = list(noisy.clip(0, 255).astype(np.uint8)), recognizer.tracker()
        ours = [tracker.update(frame, time=index / 30, color="rgb").hands for index, frame in enumerate(frames)]
        box = true_boxes(picture, example)[0]
        runs = [[landmarks_at(box, hands) for hands in run[SETTLING_FRAMES:]] for run in (ours, peer(frames, False)[1])]
        if all(map(all, runs)):
            steps = np.diff([[landmarks for landmarks, _ in run] for run in runs], axis=1)
            moves.append(np.linalg.norm(steps, axis=-1).mean(axis=(1, 2)) / long_sides(box))
    return [f"{100 * move:.2f}%" for move in np.mean(moves, axis=0)]


if __name__ == "__main__":
    options = arguments(__doc__)
    recognizer = handcue.Recognizer(options.model)
    with mediapipe(options.peer) as peer:
        sets = {"hagrid-frames val": hagrid_val(options.data), "linto": linto(options.data)}
        rows = [(name, *agreement(recognizer, peer, s), *jitter(recognizer, peer, s)) for name, s in sets.items()]
    print_table(["Set", "Hands both found", "Distance", "Same side", "Our jitter", "MediaPipe's jitter"], rows)
