"""Evolve ring rules for a task, at one go or a generation at a time."""

from collections.abc import Callable, Iterable
from typing import Any, get_args

import numpy as np

from cellsteer.base.checks import Cells, Floats, one_of, real_number, whole_number
from cellsteer.base.errors import InputError
from cellsteer.base.files import PathLike
from cellsteer.base.limits import MAX_GENERATIONS
from cellsteer.base.streams import RngLike, resolve_seed
from cellsteer.engines.job import Device, Job, Progress, within
from cellsteer.evolution.checkpoints import CheckpointFile, load_checkpoint
from cellsteer.evolution.driver import Budget, Driver
from cellsteer.evolution.found import Found, Method
from cellsteer.evolution.genomes import RingRules
from cellsteer.evolution.identity import task_settings, training_density, upgraded
from cellsteer.evolution.judging import Judge, problems_to_judge
from cellsteer.evolution.methods import classic_setup, islands_setup
from cellsteer.evolution.problems import Problem
from cellsteer.evolution.rings import RingsLike
from cellsteer.evolution.tasks import TaskLike
from cellsteer.evolution.work import MAX_TEST_RINGS
from cellsteer.rules import Rule

_SEARCH_SHARE = 0.9  # Of the progress; the rest is testing.


def evolve(
    task: TaskLike = "density",
    *,
    method: Method = "classic",
    size: int = 149,
    steps: int | None = None,
    radius: int = 3,
    generations: int | None = None,
    seconds: float | None = None,
    runs: int | None = None,
    population: int | None = None,
    elites: int | None = None,
    mutations: int | None = None,
    samples: int | None = None,
    rings: RingsLike | None = None,
    test_samples: int = 10_000,
    test_sizes: Iterable[int] | None = None,
    checkpoint: PathLike | None = None,
    watch: Callable[[int, float, Rule], None] | None = None,
    rng: RngLike = None,
    threads: int | None = None,
    device: Device = "cpu",
    progress: Progress | None = None,
) -> Found:
    """Search, from random rules, for a one-dimensional rule that does a task.

    The search is a genetic algorithm. Each generation tries a population of rules on random rings,
    keeps those with the best fitness (the share of rings solved), and breeds new ones from them.

    Parameters
    ----------
    task : str or Task, default "density"
        "density" (rest at the state that most cells began in), "synchronisation" (blink between
        all zeros and all ones), or a `Task`, such as `Density(0.3)`.
    method : {"classic", "islands"}, default "classic"
        "classic" is the algorithm of Mitchell, Crutchfield and Das, with their numbers. "islands"
        is far stronger. It sets its own numbers, so it refuses those from `runs` to `rings`.
    size : int, default 149
        The cells in a ring.
    steps : int, optional
        The steps that a rule has for its answer. By default, twice `size`.
    radius : int, default 3
        How many cells a rule reads on each side, from 1 to 3.
    generations : int, optional
        When to stop. By default 100 for "classic", and 300 for "islands" without `seconds`.
    seconds : float, optional
        Stop after this long, if that comes first. Testing the winners takes time after that.
    runs : int, default 1
        Independent searches, each with a winner.
    population, elites : int, default 100 and 20
        The rules in a generation, and how many of the best survive it and become parents.
    mutations : int, default 2
        The bits that are flipped in each child's table.
    samples : int, default 100
        The training rings of each generation.
    rings : str or float, default "uniform"
        How the training rings begin, as in `score`.
    test_samples : int, default 10000
        The new, critical rings that the winners are scored on.
    test_sizes : list of int, optional
        Ring sizes to test besides `size`, with steps in proportion. By default 149, 599 and 999
        for "classic" on the two named tasks, and else none.
    checkpoint : str or path, optional
        A file in which the search is saved as it goes. The same call continues it.
    watch : callable, optional
        Called with each generation's number, best fitness and best rule.
    rng : int or numpy.random.Generator, optional
        The seed. By default a fresh one, which the result records.
    threads : int, optional
        By default, all the cores that this process may use. It never changes a result.
    device : {"cpu", "cuda"}, default "cpu"
        Where to compute. It never changes a result.
    progress : callable, optional
        Called now and then with the fraction done.

    Returns
    -------
    Found
        The best rule and its score, with each run's winner and history.

    Examples
    --------
    >>> import cellsteer as cs
    >>> found = cs.evolve("synchronisation", size=21, generations=30, test_sizes=[], rng=0)
    >>> found.best.radius, found.score.value > 0.9
    (3, True)
    """
    Job.checked("periodic", threads, device, progress)
    search = Evolution(
        task,
        method=method,
        size=size,
        steps=steps,
        radius=radius,
        checkpoint=checkpoint,
        rng=rng,
        threads=threads,
        device=device,
        runs=runs,
        population=population,
        elites=elites,
        mutations=mutations,
        samples=samples,
        rings=rings,
    )
    tests = search._tests(test_samples, test_sizes)  # A mistake in them shows before the work.
    if generations is None and (seconds is None or method == "classic"):
        generations = search.usual_generations
    search._driver.run(_budget(generations, seconds, progress, watch))
    return search._judged(*tests, within(progress, _SEARCH_SHARE, 1))


class Evolution:
    """The search that `evolve` makes, to be advanced in a loop of your own.

    Parameters
    ----------
    task, method, size, steps, radius, checkpoint
        As for `evolve`, with the same defaults.
    heartbeat : callable, optional
        Called often within a generation, with no arguments. If it raises, that generation is given
        up, and the search can go on later as if nothing had happened.
    rng : int or numpy.random.Generator, optional
        The seed. By default a fresh one, which the result records.
    threads : int, optional
        By default, all the cores that this process may use. It never changes a result.
    device : {"cpu", "cuda"}, default "cpu"
        Where to compute. It never changes a result.
    **numbers
        For the classic method: `runs`, `population`, `elites`, `mutations`, `samples` and `rings`,
        as for `evolve`.

    Attributes
    ----------
    seed : int
        Pass it as `rng=` to repeat the search.
    usual_generations : int
        How many generations `evolve` breeds by default with this method.

    Examples
    --------
    >>> import cellsteer as cs
    >>> search = cs.Evolution("density", size=21, rng=0)
    >>> search.advance(3)
    >>> search.advance(2)
    >>> search.generation, search.history.shape
    (5, (1, 5))
    >>> search.found(test_sizes=[]).best == search.leader
    True
    """

    def __init__(
        self,
        task: TaskLike = "density",
        *,
        method: Method = "classic",
        size: int = 149,
        steps: int | None = None,
        radius: int = 3,
        checkpoint: PathLike | None = None,
        heartbeat: Callable[[], None] | None = None,
        rng: RngLike = None,
        threads: int | None = None,
        device: Device = "cpu",
        **numbers: Any,
    ) -> None:
        if heartbeat is not None and not callable(heartbeat):
            raise InputError(f"heartbeat={heartbeat!r} is not a function of no arguments")
        self._method = one_of("method", method, get_args(Method))
        self._problem = Problem.checked(task, size, steps)
        self._job = Job.checked("periodic", threads, device, None)
        job = self._job._replace(progress=(lambda _: heartbeat()) if heartbeat else None)
        radius = whole_number("radius", radius, 1, 3)
        stored = None if checkpoint is None else load_checkpoint(checkpoint)
        stored = stored and upgraded(stored, self._problem)
        space = RingRules(self._problem, radius, job, training_density(self._problem, stored))
        self.seed = resolve_seed(stored.settings.get("seed") if stored and rng is None else rng)

        given = {name: value for name, value in numbers.items() if value is not None}
        if self._method == "classic":
            setup = classic_setup(space, given, self.seed)
        else:
            setup = islands_setup(space, given, self.seed, stored)
        self.usual_generations = setup.usual_generations
        file = None
        if checkpoint is not None:
            known_by = task_settings(self._problem, space.critical_density) | {"radius": radius}
            settings = {"method": method, **known_by, **setup.numbers, "seed": self.seed}
            file = CheckpointFile(checkpoint, settings, stored)
        self._driver = Driver(setup.search, file)

    @property
    def generation(self) -> int:
        """How many generations there have been."""
        return int(self._driver.state.generation)

    @property
    def history(self) -> Floats:
        """The best fitness in training, (runs, generations)."""
        return self._driver.history()

    @property
    def leader(self) -> Rule:
        """The fittest rule in training, as `watch` is given it."""
        self._require_generation()
        winners, fitness = self._driver.winners()
        return Rule.from_table(winners[fitness.argmax()])

    def advance(self, generations: int = 1) -> None:
        """Breed more generations. How they are shared among calls changes nothing.

        Parameters
        ----------
        generations : int, default 1
            How many more.
        """
        more = whole_number("generations", generations, 1, MAX_GENERATIONS)
        self._driver.run(Budget(self.generation + more))

    def found(
        self, *, test_samples: int = 10_000, test_sizes: Iterable[int] | None = None
    ) -> Found:
        """Score the winners so far, and return what `evolve` would at this generation.

        Parameters
        ----------
        test_samples : int, default 10000
            The new rings that the winners are scored on.
        test_sizes : list of int, optional
            Ring sizes to test besides the search's own, as for `evolve`.

        Returns
        -------
        Found
        """
        self._require_generation()
        return self._judged(*self._tests(test_samples, test_sizes), progress=None)

    def _require_generation(self) -> None:
        if not self.generation:
            raise InputError("no rule has been tried yet; call advance() first")

    def _tests(self, samples: int, sizes: Iterable[int] | None) -> tuple[Judge, list[Problem]]:
        samples, runs = whole_number("test_samples", samples, 1, MAX_TEST_RINGS), len(self.history)
        problems = problems_to_judge(self._problem, self._method, sizes, runs, samples)
        return Judge(samples, self.seed, self._job), problems

    def _judged(self, judge: Judge, problems: list[Problem], progress: Progress | None) -> Found:
        trained, rules = self._problem, tuple(map(Rule.from_table, self._driver.winners()[0]))
        scores = judge.scores(rules, problems, progress)
        best = rules[np.argmax(scores[trained.size].value)]
        return Found(
            best=best,
            score=judge.score(best, trained, "best"),
            method=self._method,
            task=trained.task,
            size=trained.size,
            steps=trained.steps,
            generations=self.generation,
            seed=self.seed,
            rules=rules,
            scores=scores,
            strategies=judge.strategies(trained, scores) if self._method == "classic" else None,
            history=self.history,
        )


def _budget(
    generations: int | None,
    seconds: float | None,
    progress: Progress | None,
    watch: Callable[[int, float, Rule], None] | None,
) -> Budget:
    if watch is not None and not callable(watch):
        raise InputError(f"watch={watch!r} is not a function of a generation, a fitness and a rule")

    def watch_genomes(generation: int, fitness: float, genome: Cells) -> None:
        if watch:
            watch(generation, fitness, Rule.from_table(genome))

    if generations is not None:
        generations = whole_number("generations", generations, 1, MAX_GENERATIONS)
    if seconds is not None:
        seconds = real_number("seconds", seconds, 0)
    return Budget(generations, seconds, within(progress, 0, _SEARCH_SHARE), watch_genomes)
