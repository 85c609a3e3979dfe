"""`cellsteer evolve`: which rule does a task?"""

import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import cellsteer as cs
from cellsteer.cli import display, options, outputs, tasks
from cellsteer.cli.parsing import parse_sizes
from cellsteer.cli.tasks import TASK
from cellsteer.evolution.found import Method

SEARCH = "Search"
CLASSIC = "Classic method"
TESTING = "Testing the winners"


def _classic(meaning: str, published: str) -> object:
    """Return an option that the islands refuse, so that its default is left to the library."""
    return Option(help=meaning, show_default=published, rich_help_panel=CLASSIC)


def evolve(
    task: Annotated[str, Argument(metavar="TASK", help=tasks.TASK_HELP)] = "density",
    size: tasks.Size = 149,
    steps: tasks.Steps = None,
    radius: Annotated[
        int, Option(help="How many cells a rule sees on each side.", rich_help_panel=TASK)
    ] = 3,
    method: Annotated[
        Method,
        Option(help="The published algorithm, or a stronger search.", rich_help_panel=SEARCH),
    ] = "classic",
    generations: Annotated[
        int | None,
        Option(
            help="Stop after this many.",
            show_default="100, or all the islands' stages",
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
    samples: Annotated[int | None, _classic("How many rings a generation gets.", "100")] = None,
    rings: Annotated[str | None, _classic(tasks.RINGS_HELP, "uniform")] = None,
    test_samples: Annotated[
        int, Option(help="How many fresh rings at each size.", rich_help_panel=TESTING)
    ] = 10_000,
    test_sizes: Annotated[
        str | None,
        Option(
            metavar="SIZE,...",
            help="Sizes to score at, besides --size.",
            show_default="149,599,999 if classic",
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
    """Breed a one-dimensional rule for a task.

    --out takes png, svg, pdf, csv (each generation's best fitness) and json (every run's winner).
    """
    paths = outputs.check_outputs(out, outputs.RESULT_FORMATS)
    chosen, described = tasks.choose_task(task, given)
    with _advice_after_ctrl_c(checkpoint), display.captioned_bar("Evolving") as (progress, caption):
        found = cs.evolve(
            chosen,
            method=method,
            size=size,
            steps=steps,
            radius=radius,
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
            test_sizes=None if test_sizes is None else parse_sizes("--test-sizes", test_sizes),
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
        _show(found, paths)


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
    return {
        **outputs.attributes(found, "method", "size", "steps", "generations", "seed"),
        "best": str(found.best),
        "score": tasks.score_fields(found.score),
        "rules": list(map(str, found.rules)),
        "scores": list(map(tasks.score_fields, found.scores.values())),
        "strategies": found.strategies,
        "history": found.history,
    }


def _show(found: cs.Found, paths: Sequence[Path]) -> None:
    score, runs = found.score, len(found.rules)
    facts: dict[str, object] = {
        "best": found.best,
        "score": f"{score.value:.4f} (95%: {score.low:.4f} to {score.high:.4f}) "
        f"on {score.samples:,} fresh rings",
        "baseline": tasks.describe_baseline(score),
    }
    for size, scores in found.scores.items():
        if runs > 1 or size != found.size:
            spread = display.describe_spread(scores.value, ".4f")
            facts[f"size {size}"] = f"{spread}, baseline {scores.baseline:.4f}"
    if found.strategies is not None:
        tally = Counter(found.strategies).most_common()
        facts["strategy"] = ", ".join(f"{n:,} {name}" if runs > 1 else name for name, n in tally)
    each = f"{runs:,} runs of " if runs > 1 else ""
    facts["task"] = tasks.describe_task(found)
    facts["search"] = f"{found.method}, {each}{found.generations:,} generations"
    display.show_facts(facts | {"seed": found.seed}, paths)
