"""Known results of statistical physics, each within four standard errors of a seeded sample."""

import numpy as np
import pytest

import cellsteer as cs


def from_all_ones(text, shape, replicas, steps, every, seed, **parameters):
    rule = cs.Rule.parse(text).with_parameters(**parameters)
    cells = np.ones((replicas, *shape), np.uint8)
    return cs.simulate(rule, cells, steps=steps, every=every, rng=seed).density


def jackknife(statistic, samples):
    """Return a statistic of the mean over the first axis, and its standard error."""
    count, total = len(samples), samples.sum(axis=0)
    partial = [statistic((total - sample) / (count - 1)) for sample in samples]
    return statistic(total / count), np.std(partial) * np.sqrt(count - 1)


def test_domany_kinzel_has_the_threshold_of_directed_site_percolation():
    # At the threshold alone, the density decays as a power of time, with the exponent 0.1595.
    chances = [0.7035, 0.7045, 0.7055, 0.7065, 0.7075]
    runs = [
        from_all_ones("domany_kinzel", (20_000,), 16, 1000, 100, seed, p1=chance)[:, [1, 10]]
        for seed, chance in enumerate(chances)
    ]

    def critical(density):
        slope, intercept = np.polyfit(chances, np.log10(density[:, 0] / density[:, 1]), 1)
        return (0.1595 - intercept) / slope

    threshold, error = jackknife(critical, np.stack(runs, axis=1))
    print(f"threshold {threshold:.5f} +- {error:.5f}")
    assert abs(threshold - 0.7055) < 4 * error < 0.0005


@pytest.mark.parametrize("temperature", [1.5, 2.0, 2.15])
def test_the_ising_model_has_onsagers_magnetisation(temperature):
    density = from_all_ones("ising", (64, 64), 32, 1500, 5, 0, temperature=temperature)
    magnetisation, error = jackknife(np.mean, abs(2 * density[:, 40:] - 1))
    exact = (1 - np.sinh(2 / temperature) ** -4) ** (1 / 8)
    print(f"magnetisation {magnetisation:.4f} +- {error:.4f}, exactly {exact:.4f}")
    assert abs(magnetisation - exact) < 4 * error < 0.01


def test_binder_cumulants_of_the_majority_vote_cross_at_its_critical_noise():
    noises = [0.07, 0.075, 0.08]

    def moments(side, noise, seed):
        density = from_all_ones("majority_vote", (side, side), 16, 16_000, 10, seed, noise=noise)
        return [((2 * density[:, 200:] - 1) ** power).mean(axis=1) for power in (2, 4)]

    def excess(means):
        """The larger lattice's cumulant is the higher in the ordered phase, and else the lower."""
        small, large = 1 - means[..., 1] / (3 * means[..., 0] ** 2)
        return large - small

    runs = [[moments(side, q, side + at) for at, q in enumerate(noises)] for side in (16, 32)]
    samples = np.moveaxis(runs, -1, 0)
    below, _, above = excess(samples.mean(axis=0))
    assert below > 0 > above
    noise, error = jackknife(lambda means: np.interp(0, -excess(means), noises), samples)
    print(f"critical noise {noise:.4f} +- {error:.4f}")
    assert abs(noise - 0.075) < 4 * error < 0.01
