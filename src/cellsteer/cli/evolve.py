"""`cellsteer evolve`: which rule does a task?"""

import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import cellsteer as cs
from cellsteer.base.plurals import counted
from cellsteer.cli import display, options, outputs, tasks
from cellsteer.cli.parsing import parse_list, parse_sides
from cellsteer.cli.starts import read_rule
from cellsteer.evolution.found import Method
from cellsteer.evolution.tasks import spell_size
from cellsteer.rules import Update
from cellsteer.rules.spaces import RuleSpace

RULES = "Rules to search"
SEARCH = "Search"
CLASSIC = "Classic method"
TESTING = "Testing the winners"


def _classic(meaning: str, published: str) -> object:
    """Return an option that the islands refuse, so that its default is left to the library."""
    return Option(help=meaning, show_default=published, rich_help_panel=CLASSIC)


def _of_rules(meaning: str, usual: str, metavar: str | None = None) -> object:
    """Return an option whose default the library takes from the task and from --start."""
    return Option(help=meaning, show_default=usual, metavar=metavar, rich_help_panel=RULES)


def evolve(
    task: Annotated[str, Argument(metavar="TASK", help=tasks.TASK_HELP)] = "density",
    size: tasks.Size = None,
    steps: tasks.Steps = None,
    radius: Annotated[
        int | None,
        _of_rules(
            "How many cells a rule sees on each side.", "3; 2 with more states; 1 on a lattice"
        ),
    ] = None,
    neighbourhood: Annotated[
        str | None,
        _of_rules(
            "On a lattice: moore, von_neumann or hexagonal.",
            "moore; von_neumann with more states",
            "NAME",
        ),
    ] = None,
    states: Annotated[int | None, _of_rules("How many states, up to 4.", "the task's")] = None,
    noise: Annotated[
        float | None, _of_rules("The chance that an update gives another state.", "0")
    ] = None,
    update: Annotated[Update | None, _of_rules("The update order.", "parallel")] = None,
    update_probability: Annotated[
        float | None, _of_rules("A cell's chance of an update, in mixed order.", "0.5")
    ] = None,
    start: Annotated[
        list[str] | None,
        _of_rules(
            "A rule or a .rule file to continue from, which may change the defaults above. "
            "May be repeated.",
            "random rules",
            "RULE",
        ),
    ] = None,
    method: Annotated[
        Method,
        Option(help="The published algorithm, or a stronger search.", rich_help_panel=SEARCH),
    ] = "classic",
    generations: Annotated[
        int | None,
        Option(
            help="Stop after this many.",
            show_default="100, or the islands' first pass",
            rich_help_panel=SEARCH,
        ),
    ] = None,
    seconds: Annotated[
        float | None, Option(help="Stop after this long.", rich_help_panel=SEARCH)
    ] = None,
    checkpoint: Annotated[
        Path | None,
        Option(
            metavar="FILE",
            readable=False,
            help="Save progress here, and resume from it if it exists.",
            rich_help_panel=SEARCH,
        ),
    ] = None,
    runs: Annotated[int | None, _classic("How many independent runs.", "1")] = None,
    population: Annotated[int | None, _classic("How many rules a run holds.", "100")] = None,
    elites: Annotated[int | None, _classic("How many of them survive and breed.", "20")] = None,
    mutations: Annotated[int | None, _classic("How many entries flip in a child.", "2")] = None,
    samples: Annotated[int | None, _classic("How many starts a generation gets.", "100")] = None,
    rings: Annotated[str | None, _classic(tasks.RINGS_HELP, "uniform")] = None,
    test_samples: Annotated[
        int, Option(help="How many fresh starts at each size.", rich_help_panel=TESTING)
    ] = 10_000,
    test_sizes: Annotated[
        str | None,
        Option(
            metavar="SIZE,...",
            help="Sizes to score at besides --size, such as 599,999 or 29x29,49x49.",
            show_default="149,599,999 if classic on rings",
            rich_help_panel=TESTING,
        ),
    ] = None,
    out: options.Out = None,
    as_json: options.Json = False,
    seed: options.Seed = None,
    threads: options.Threads = None,
    device: options.Device = "cpu",
    **given: Any,
) -> None:
    """Breed a rule for a task, on rings or on lattices.

    --out takes png, svg, pdf, csv (each generation's best fitness) and json (every run's winner).
    """
    paths = outputs.check_outputs(out, outputs.RESULT_FORMATS)
    chosen, described = tasks.choose_task(task, given)
    with (
        tasks.naming_options(),
        _advice_after_ctrl_c(checkpoint),
        display.captioned_bar("Evolving") as (progress, caption),
    ):
        found = cs.evolve(
            chosen,
            method=method,
            size=tasks.parse_size(size),
            steps=steps,
            radius=radius,
            neighbourhood=neighbourhood,
            states=states,
            noise=noise,
            update=update,
            update_probability=update_probability,
            start=list(map(read_rule, start)) if start else None,
            generations=generations,
            seconds=seconds,
            checkpoint=checkpoint,
            runs=runs,
            population=population,
            elites=elites,
            mutations=mutations,
            samples=samples,
            rings=None if rings is None else tasks.parse_rings(rings),
            test_samples=test_samples,
            test_sizes=None if test_sizes is None else _parse_sizes(test_sizes),
            watch=lambda done, best, _: caption(f"Generation {done:,}, best fitness {best:.3f}"),
            rng=seed,
            threads=threads,
            device=device,
            progress=progress,
        )
    document = outputs.as_json("evolve", described | _fields(found))
    tasks.write_outputs(found, document, paths)
    if as_json:
        print(document)
    else:
        _show(found, start or (), paths)


def _parse_sizes(text: str) -> list[tuple[int, ...]]:
    return [
        parse_sides("--test-sizes", size, "599,999 or 29x29,49x49") for size in parse_list(text)
    ]


@contextmanager
def _advice_after_ctrl_c(checkpoint: Path | None) -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        if checkpoint is None:
            advice = "nothing was saved; with --checkpoint FILE a search can be resumed"
        elif checkpoint.exists():
            advice = f"run the same command again to resume from {checkpoint}"
        else:
            advice = "nothing was saved yet; run the same command again to start over"
        print(f"stopped: {advice}", file=sys.stderr)
        raise


def _fields(found: cs.Found) -> dict[str, object]:
    space = found.space
    return {
        **outputs.attributes(found, "method", "size", "steps", "generations", "seed"),
        **outputs.attributes(found, "from_random", "symmetry"),
        "radius": space.neighbourhood.radius,
        "neighbourhood": space.neighbourhood.name,
        **outputs.attributes(space, "states", "noise"),
        "update": space.order.update,
        "update_probability": space.order.probability,
        **tasks.success(found.score),
        "start": list(map(str, found.start)),
        "start_score": found.start_score and tasks.score_fields(found.start_score),
        "best": str(found.best),
        "score": tasks.score_fields(found.score),
        "rules": list(map(str, found.rules)),
        "scores": list(map(tasks.score_fields, found.scores.values())),
        "strategies": found.strategies,
        "history": found.history,
    }


def _show(found: cs.Found, start: Sequence[str], paths: Sequence[Path]) -> None:
    score, runs = found.score, len(found.rules)
    facts: dict[str, object] = {
        "best": found.best,
        "score": f"{score.value:.4f} (95%: {score.low:.4f} to {score.high:.4f}) "
        f"on {score.samples:,} fresh starts",
        "baseline": tasks.describe_baseline(score),
    }
    for size, scores in found.scores.items():
        if runs > 1 or size != found.size:
            note = ", on other starts, which chose the best" * (size == found.size)
            spread = display.describe_spread(scores.value, ".4f")
            facts[f"size {spell_size(size)} "] = f"{spread}, baseline {scores.baseline:.4f}{note}"
    if found.strategies is not None:
        tally = Counter(found.strategies).most_common()
        facts["strategy"] = ", ".join(f"{n:,} {name}" if runs > 1 else name for name, n in tally)
    each = f"{runs:,} runs of " if runs > 1 else ""
    facts["symmetry"] = found.symmetry
    facts["task"] = tasks.describe_task(found)
    facts |= tasks.success(score)
    facts["space"] = _describe_space(found.space)
    facts["search"] = f"{found.method}, {each}{counted(found.generations, 'generation')}"
    facts["from"] = "random rules"
    if before := found.start_score:
        facts["from"] = f"{', '.join(start)} (at best {before.value:.4f} on those fresh starts)"
    display.show_facts(facts | {"seed": found.seed}, paths)


def _describe_space(space: RuleSpace) -> str:
    seen, order = space.neighbourhood, space.order
    reach = f"radius {seen.radius}" if seen.dimensions == 1 else f"{seen.name} neighbourhood"
    chance = f" with probability {order.probability:g}" * (order.update == "mixed")
    return f"{space.states} states, {reach}, {order.update} update{chance}, noise {space.noise:g}"
