"""He, Liu and Zu's two-stream network as a motion stage."""

from collections import deque
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from handcue.media.frame import Frame
from handcue.motion.episodes import LONGEST_SECONDS, Episode, Moment
from handcue.motion.film import Camera, Sampling, moment_of
from handcue.motion.watcher import EpisodeWatcher
from handcue.results import UNKNOWN
from handcue.runtime import Network
from handcue.stages import Sighting


class TwoStream:
    """``classes`` names the network's classes; "unknown" stands for rest. ``gain`` is that of ``moment_of``."""

    def __init__(self, network: Network, classes: Sequence[str], sampling: Mapping[str, Any], gain: float) -> None:
        self._network, self._classes, self.sampling, self.gain = network, classes, Sampling(**sampling), gain
        self.names: Sequence[str] = [name for name in classes if name != UNKNOWN]

    def name(self, film: np.ndarray) -> tuple[str, float]:
        chances = self._network(*(part[None] for part in self.sampling.inputs(film)))[0][0]
        return self._classes[chances.argmax()], float(chances.max())

    def watcher(self, mirrored: bool) -> TwoStreamWatcher:
        """A trained motion is what its clips showed, so mirroring changes nothing."""
        return TwoStreamWatcher(self)


class TwoStreamWatcher(EpisodeWatcher):
    def __init__(self, stage: TwoStream) -> None:
        super().__init__()
        self._stage, self._camera = stage, Camera(stage.sampling)
        self._stills: deque[np.ndarray] = deque(maxlen=int(1.3 * (LONGEST_SECONDS + 1) * stage.sampling.rate))

    def moments(self, time: float, hands: Mapping[int, Sighting], frame: Frame) -> list[Moment | None]:
        if (still := self._camera.shoot(time, hands, frame)) is None:
            return []
        self._stills.append(still)
        return [moment_of(still[0], self._stage.gain, tuple(hands))]

    def name(self, episode: Episode) -> tuple[str, float]:
        return self._stage.name(np.concatenate([s for s in self._stills if s["time"] >= episode.moments[0].time]))
