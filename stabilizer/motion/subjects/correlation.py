"""A discriminative correlation filter: a template that is fitted to peak on the subject, and nowhere near."""

import numpy as np
from scipy.fft import irfft2, rfft2
from scipy.sparse.linalg import LinearOperator, cg

from ...core.geometry import Array

MEMORY = 20  # samples, beside the mark's
FORGETTING = 0.08  # of its weight, that a sample loses with each later one
MARK_WEIGHT = 0.2  # it is never forgotten, so that the template cannot creep off the subject
PEAK_WIDTH = 1.0  # cells: the sigma of the wanted response
FIRST_ITERATIONS, ITERATIONS = 30, 4  # of conjugate gradients, which go on from the last template


class CorrelationFilter:
    """Learns from samples (channels, rows, columns) that have the subject in their centre.

    `penalty` (rows, columns) is the template's shape, which is smaller and has odd sides. It says how much
    each cell is held back, as the rim of a box is often background.
    """

    def __init__(self, marked: Array, penalty: Array) -> None:
        self._shape, self._penalty = marked.shape[1:], penalty.astype(np.float32)
        self._template = np.zeros((len(marked), *penalty.shape), np.float32)
        # The response is wanted where the template's first cell lies when it is centred.
        row, column = np.indices(self._shape) - np.subtract(self._shape, penalty.shape)[:, None, None] / 2
        self._wanted = rfft2(np.exp(-(row**2 + column**2) / (2 * PEAK_WIDTH**2)).astype(np.float32))
        self._samples = rfft2(marked)[None]
        self._solve(np.ones(1), FIRST_ITERATIONS)

    def learn(self, sample: Array) -> None:
        self._samples = np.concatenate([self._samples[:1], rfft2(sample)[None], self._samples[1:MEMORY]])
        recent = FORGETTING * (1 - FORGETTING) ** np.arange(len(self._samples) - 1)
        recent *= (1 - MARK_WEIGHT) / (1 - (1 - FORGETTING) ** MEMORY)
        self._solve(np.append(1 - recent.sum(), recent), ITERATIONS)

    def response(self, cells: Array) -> Array:
        """How well the subject matches when centred on each of the `cells`, (rows, columns), up to 1."""
        shape = cells.shape[1:]
        spectrum = (rfft2(cells) * rfft2(self._template, shape).conj()).sum(0)
        return np.roll(irfft2(spectrum, shape), np.array(self._penalty.shape) // 2, (0, 1))

    def peak(self, response: Array, score: Array | None = None) -> tuple[float, float, float]:
        """The row, column and height of a response's peak, between cells. It is where `score` is highest."""
        rows, columns = np.array(self._penalty.shape) // 2 + 1  # nearer to an edge, the template wraps round
        inner = (response if score is None else score)[rows:-rows, columns:-columns]
        row, column = np.add(np.unravel_index(inner.argmax(), inner.shape), (rows, columns)).tolist()
        down, rise_down = vertex(response[row - 1 : row + 2, column], 0.5)
        across, rise_across = vertex(response[row, column - 1 : column + 2], 0.5)
        return row + down, column + across, float(response[row, column]) + rise_down + rise_across

    def _solve(self, weights: Array, iterations: int) -> None:
        """Weighted ridge regression over every shift of every sample."""
        samples, weights = self._samples, weights.astype(np.float32)[:, None, None]
        rows, columns = self._penalty.shape
        energy = (weights * np.square(np.abs(samples)).mean(1)).sum(0) + self._penalty.mean()

        def spectrum(template: Array) -> Array:
            return np.asarray(rfft2(template.reshape(self._template.shape), self._shape))

        def as_template(spectra: Array) -> Array:
            return np.asarray(irfft2(spectra, self._shape)[:, :rows, :columns].ravel())

        def from_responses(responses: Array) -> Array:
            return as_template((samples * (weights * responses.conj())[:, None]).sum(0))

        def normal(template: Array) -> Array:
            held_back = self._penalty * template.reshape(self._template.shape)
            return from_responses((samples * spectrum(template).conj()).sum(1)) + held_back.ravel()

        size = (self._template.size,) * 2
        solved, _ = cg(
            LinearOperator(size, normal, dtype=np.float32),
            from_responses(self._wanted[None]),
            self._template.ravel(),
            maxiter=iterations,
            M=LinearOperator(size, lambda each: as_template(spectrum(each) / energy), dtype=np.float32),
        )
        self._template = solved.reshape(self._template.shape)


def vertex(values: Array, limit: float) -> tuple[float, float]:
    """The top of a parabola through three values, within `limit`: its offset and rise from the middle one."""
    before, middle, after = values.tolist()
    slope, curvature = (after - before) / 2, min(after + before - 2 * middle, -1e-6)
    offset = min(max(-slope / curvature, -limit), limit)
    return offset, slope * offset + curvature * offset**2 / 2
