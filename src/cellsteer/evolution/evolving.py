"""Evolve rules for a task, at one go or a generation at a time."""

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
from cellsteer.evolution.genomes import RuleGenomes
from cellsteer.evolution.identity import settings_of, training_density, upgraded
from cellsteer.evolution.judging import Judge, problems_to_judge
from cellsteer.evolution.methods import classic_setup, islands_setup
from cellsteer.evolution.options import StartLike, checked_space, checked_start, founders_of
from cellsteer.evolution.posing import SizeLike
from cellsteer.evolution.problems import Problem
from cellsteer.evolution.starts import RingsLike
from cellsteer.evolution.symmetries import describe
from cellsteer.evolution.tasks import TaskLike
from cellsteer.evolution.work import MAX_TEST_RINGS
from cellsteer.rules import Rule, Update
from cellsteer.rules.neighbourhoods import NeighbourhoodLike
from cellsteer.rules.spaces import RuleSpace

_SEARCH_SHARE = 0.9  # Of the progress; the rest is testing.


def evolve(
    task: TaskLike = "density",
    *,
    method: Method = "classic",
    size: SizeLike | None = None,
    steps: int | None = None,
    radius: int | None = None,
    neighbourhood: NeighbourhoodLike | None = None,
    states: int | None = None,
    noise: float | None = None,
    update: Update | None = None,
    update_probability: float | None = None,
    start: StartLike = None,
    generations: int | None = None,
    seconds: float | None = None,
    runs: int | None = None,
    population: int | None = None,
    elites: int | None = None,
    mutations: int | None = None,
    samples: int | None = None,
    rings: RingsLike | None = None,
    test_samples: int = 10_000,
    test_sizes: Iterable[SizeLike] | None = None,
    checkpoint: PathLike | None = None,
    watch: Callable[[int, float, Rule], None] | None = None,
    rng: RngLike = None,
    threads: int | None = None,
    device: Device = "cpu",
    progress: Progress | None = None,
) -> Found:
    """Search for a rule that does a task, on rings or on lattices.

    The search is a genetic algorithm. Each generation tries a population of rules on random starts,
    keeps those with the best fitness (the share of starts solved), and breeds new ones from them.

    Parameters
    ----------
    task : str or Task, default "density"
        As for `score`.
    method : {"classic", "islands"}, default "classic"
        "classic" is the algorithm of Mitchell, Crutchfield and Das, with their numbers. "islands"
        is far stronger. It sets its own numbers, so it refuses those from `runs` to `rings`.
    size : int or (int, int), optional
        The cells in a ring, or a lattice's height and width. By default as for `score`.
    steps : int, optional
        The steps that a rule has for its answer. By default as for `score`.
    radius : int, optional
        How many cells a rule reads on each side. On rings it is 3 by default and at most 4, or 2
        with more states. On lattices it is 1.
    neighbourhood : str or array of offsets, optional
        As for `Rule.from_function`. By default "moore", or with more states "von_neumann".
    states : int, optional
        Up to 4. By default the task's, which is usually 2. A rule may use further ones as memory.
    noise : float, optional
        The chance that an update gives another state. The winners keep it, as they do the order.
    update, update_probability : optional
        The update order, as for `Rule.from_table`.
    start : rule, list of rules or Found, optional
        Rules to continue from, in place of random ones. They are widened to `radius` and `states`,
        and give the defaults of the arguments above where they need more, or have noise or an
        order. If no winner beats the best of them in the test, that one is returned.
    generations : int, optional
        When to stop. By default 100 for "classic", and for "islands" without `seconds`, one pass.
    seconds : float, optional
        Stop after this long, if that comes first. Testing the winners takes time after that.
    runs : int, default 1
        Independent searches, each with a winner.
    population, elites : int, default 100 and 20
        The rules in a generation, and how many of the best survive it and become parents.
    mutations : int, default 2
        The entries that are changed in each child's table.
    samples : int, default 100
        The training starts of each generation.
    rings : str or float, default "uniform"
        How the training starts are drawn, as in `score`. With `start`, "critical" by default.
    test_samples : int, default 10000
        The new, critical starts that the winners are scored on.
    test_sizes : list of int or of (int, int), optional
        Sizes to test besides `size`, with steps in proportion. By default 149, 599 and 999 for
        "classic" on rings, for density and synchronisation, and else none.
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
        neighbourhood=neighbourhood,
        states=states,
        noise=noise,
        update=update,
        update_probability=update_probability,
        start=start,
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
    search._driver.run(_budget(generations, seconds, progress, watch, search._genomes.space))
    return search._judged(*tests, within(progress, _SEARCH_SHARE, 1))


class Evolution:
    """The search that `evolve` makes, to be advanced in a loop of your own.

    Parameters
    ----------
    task, method, size, steps, radius, neighbourhood, states, noise, update, update_probability
        As for `evolve`, with the same defaults.
    start, checkpoint
        Likewise.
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
        size: SizeLike | None = None,
        steps: int | None = None,
        radius: int | None = None,
        neighbourhood: NeighbourhoodLike | None = None,
        states: int | None = None,
        noise: float | None = None,
        update: Update | None = None,
        update_probability: float | None = None,
        start: StartLike = None,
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
        self._start = checked_start(start, self._problem)
        dynamics = radius, neighbourhood, states, noise, update, update_probability
        space = checked_space(self._problem, self._start, *dynamics)
        stored = None if checkpoint is None else load_checkpoint(checkpoint)
        self._genomes = RuleGenomes(
            self._problem, space, job, training_density(self._problem, stored)
        )
        self._genomes.require_device()
        stored = stored and upgraded(stored, self._genomes)
        self.seed = resolve_seed(stored.settings.get("seed") if stored and rng is None else rng)

        given = {name: value for name, value in numbers.items() if value is not None}
        self._founders = founders = founders_of(self._start, space)
        if self._method == "classic":
            setup = classic_setup(self._genomes, founders, given, self.seed)
        else:
            setup = islands_setup(self._genomes, founders, given, self.seed, stored)
        self.usual_generations = setup.usual_generations
        file = None
        if checkpoint is not None:
            known_by = settings_of(self._genomes, self._start)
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
        return self._genomes.space.rule_of(winners[fitness.argmax()])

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
        self, *, test_samples: int = 10_000, test_sizes: Iterable[SizeLike] | None = None
    ) -> Found:
        """Score the winners so far, and return what `evolve` would at this generation.

        Parameters
        ----------
        test_samples : int, default 10000
            The new starts that the winners are scored on.
        test_sizes : list of int or of (int, int), optional
            Sizes to test besides the search's own, as for `evolve`.

        Returns
        -------
        Found
        """
        self._require_generation()
        return self._judged(*self._tests(test_samples, test_sizes), progress=None)

    def _require_generation(self) -> None:
        if not self.generation:
            raise InputError("no rule has been tried yet; call advance() first")

    def _tests(self, samples: int, sizes: Iterable[SizeLike] | None) -> tuple[Judge, list[Problem]]:
        samples, runs = whole_number("test_samples", samples, 1, MAX_TEST_RINGS), len(self.history)
        problems = problems_to_judge(self._problem, self._method, sizes, runs, samples)
        return Judge(samples, self.seed, self._job), problems

    def _judged(self, judge: Judge, problems: list[Problem], progress: Progress | None) -> Found:
        (tables, _), space, posed = self._driver.winners(), self._genomes.space, self._problem.posed
        trained, rules = self._problem, tuple(map(space.rule_of, tables))
        scores = judge.scores(rules, problems, progress)
        values, start_score = scores[posed.size].value, None
        if self._founders is not None:
            given = list(map(space.rule_of, self._founders))
            theirs = judge.score(given, trained, "winners").value
            start_score = judge.score(given[np.argmax(theirs)], trained, "best")
            tables, values = np.vstack([tables, self._founders]), np.r_[values, theirs]
        best = space.rule_of(table := tables[np.argmax(values)])
        return Found(
            best=best,
            score=judge.score(best, trained, "best"),
            method=self._method,
            task=posed.task,
            size=posed.size,
            steps=trained.steps,
            generations=self.generation,
            seed=self.seed,
            space=space,
            start=self._start,
            start_score=start_score,
            symmetry=describe(self._genomes.symmetries_in(table), len(posed.shape)),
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
    space: RuleSpace,
) -> Budget:
    if watch is not None and not callable(watch):
        raise InputError(f"watch={watch!r} is not a function of a generation, a fitness and a rule")

    def watch_genomes(generation: int, fitness: float, genome: Cells) -> None:
        if watch:
            watch(generation, fitness, space.rule_of(genome))

    if generations is not None:
        generations = whole_number("generations", generations, 1, MAX_GENERATIONS)
    if seconds is not None:
        seconds = real_number("seconds", seconds, 0)
    return Budget(generations, seconds, within(progress, 0, _SEARCH_SHARE), watch_genomes)
