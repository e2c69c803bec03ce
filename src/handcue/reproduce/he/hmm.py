"""The baseline: a coupled hidden Markov model (Brand, Oliver and Pentland 1997) for each gesture.

One chain sees pose and the other motion, and each chain's next state depends on both.
"""

from collections.abc import Sequence

import cv2
import numpy as np
from sklearn.decomposition import PCA

from handcue.motion.film import moment_of

_STATES, _FEATURES, _ROUNDS = 3, 8, 5
Chains = Sequence[np.ndarray]


class CoupledHmm:
    """Trained by Viterbi's alignment, from sequences cut into equal parts. A sequence is two ``(T, D)`` arrays."""

    def __init__(self, sequences: Sequence[Chains]) -> None:
        paths = [np.tile(np.arange(len(first)) * _STATES // len(first), (2, 1)) for first, _ in sequences]
        for _ in range(_ROUNDS):
            self._estimate(sequences, paths)
            paths = [self.align(sequence)[1] for sequence in sequences]

    def _estimate(self, sequences: Sequence[Chains], paths: Sequence[np.ndarray]) -> None:
        self._emissions = []
        for chain, states in enumerate(np.hstack(paths)):
            seen = np.concatenate([sequence[chain] for sequence in sequences])
            groups = [seen[states == state] if (states == state).any() else seen for state in range(_STATES)]
            self._emissions.append(np.array([(group.mean(axis=0), group.var(axis=0) + 0.1) for group in groups]))
        starts, counts = np.full((_STATES, _STATES), 0.1), np.full((2, _STATES, _STATES, _STATES), 0.1)
        for path in paths:
            starts[tuple(path[:, 0])] += 1
            for chain in range(2):
                np.add.at(counts[chain], (*path[:, :-1], path[chain, 1:]), 1)
        first, second = np.log(counts / counts.sum(axis=-1, keepdims=True))
        self._starts = np.log(starts / starts.sum()).ravel()
        self._steps = (first[..., None] + second[:, :, None]).reshape(_STATES**2, -1)

    def align(self, sequence: Chains) -> tuple[float, np.ndarray]:
        """The log likelihood of the best path, and each chain's states along it."""
        first, second = (
            -((seen[:, None] - normal[:, 0]) ** 2 / normal[:, 1] + np.log(normal[:, 1])).sum(axis=-1) / 2
            for seen, normal in zip(sequence, self._emissions, strict=True)
        )
        fits = (first[:, :, None] + second[:, None]).reshape(len(first), -1)
        best, origins = self._starts + fits[0], []
        for fit in fits[1:]:
            ways = best[:, None] + self._steps
            origins.append(ways.argmax(axis=0))
            best = ways.max(axis=0) + fit
        path = [best.argmax()]
        for origin in reversed(origins):
            path.append(origin[path[-1]])
        return float(best.max()), np.array(np.divmod(path[::-1], _STATES))


def _chains(film: np.ndarray) -> Chains:
    flows = (cv2.resize(flow, (4, 4), interpolation=cv2.INTER_AREA) for flow in film["flows"][:, 0].astype(np.float32))
    return np.array([moment_of(still, 1.0).shape for still in film]), np.array([flow.ravel() for flow in flows])


def classify(films: Sequence[np.ndarray], labels: Sequence[str], others: Sequence[np.ndarray]) -> list[str]:
    """Learn from labelled films, and name the others."""
    chains = [_chains(film) for film in (*films, *others)]
    seen = zip(*chains[: len(films)], strict=True)
    reducers = [PCA(_FEATURES, whiten=True, random_state=0).fit(np.concatenate(chain)) for chain in seen]
    chains = [[reducer.transform(chain) for reducer, chain in zip(reducers, pair, strict=True)] for pair in chains]
    models = {
        name: CoupledHmm([pair for pair, label in zip(chains, labels, strict=False) if label == name])
        for name in sorted(set(labels))
    }
    return [max(models, key=lambda name: models[name].align(pair)[0]) for pair in chains[len(films) :]]
