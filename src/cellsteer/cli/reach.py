"""`cellsteer reach`: which densities can agents with a strategy hold?"""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from rich.table import Column
from typer import Option

import cellsteer as cs
from cellsteer.base.checks import real_number, whole_number
from cellsteer.base.errors import InputError
from cellsteer.base.limits import MAX_GENERATIONS
from cellsteer.base.parameters import parameters_of
from cellsteer.base.plurals import counted
from cellsteer.base.streams import resolve_seed
from cellsteer.cli import display, options, outputs
from cellsteer.cli.options import AGENTS
from cellsteer.cli.parsing import parse_sizes
from cellsteer.cli.starts import read_rule
from cellsteer.cli.worlds import (
    WorldOptions,
    strategy_facts,
    taking_world,
    world_facts,
    world_fields,
)
from cellsteer.control.agents import AgentOptions
from cellsteer.control.breeding import Senses
from cellsteer.control.reaching import UNDECIDED, WITHIN
from cellsteer.control.steering import powers

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_TARGET = "Target"


@taking_world(without=("start", "replicas"))
def reach(
    rule: options.Rule,
    setting: WorldOptions,
    agents: Annotated[
        str,
        Option(
            metavar="N,...",
            help="How many agents write. Several numbers are compared.",
            rich_help_panel=AGENTS,
        ),
    ] = "20",
    writes: Annotated[
        int | None, Option(help=parameters_of(AgentOptions)["writes"].help, rich_help_panel=AGENTS)
    ] = None,
    move: options.Move = "jump",
    target_density: Annotated[
        float | None,
        Option(help="Say whether this density is within reach.", rich_help_panel=_TARGET),
    ] = None,
    evolve: Annotated[
        Path | None,
        Option(
            metavar="FILE.json",
            readable=False,
            help="Evolve a strategy for the target, and save it for steer.",
            rich_help_panel=_TARGET,
        ),
    ] = None,
    senses: Annotated[
        Senses,
        Option(help="What the evolved strategy knows of its nine cells.", rich_help_panel=_TARGET),
    ] = "count",
    generations: Annotated[
        int, Option(help="How long the strategy evolves.", rich_help_panel=_TARGET)
    ] = 20,
    steps: options.Steps = 10_000,
    repetitions: Annotated[
        int,
        Option(
            help="The fewest fresh runs that measure each extreme.", rich_help_panel=options.WORLD
        ),
    ] = 16,
    out: options.Out = None,
    as_json: options.Json = False,
    seed: options.Seed = None,
    threads: options.Threads = None,
    device: options.Device = "cpu",
) -> None:
    """Find the densities that the 1,024 deterministic count strategies can hold.

    Each side has 100 cells by default.
    --out takes png, svg, pdf, csv (every strategy's density) and json.
    """
    paths = outputs.check_outputs(out, outputs.RESULT_FORMATS)
    parsed, counts = read_rule(rule, setting.rules), parse_sizes("--agents", agents)
    if target_density is not None:
        real_number("--target-density", target_density, 0, 1)
    if evolve is not None:
        _check_evolving(evolve, target_density, counts, generations)
    world, _ = setting.world_of(parsed)
    common: dict[str, Any] = {"steps": steps, "writes": writes, "move": move}
    common |= {"rng": resolve_seed(seed), "threads": threads, "device": device}

    with display.progress_bar("Trying every strategy") as progress:
        found = cs.reach(world, agents=counts, repetitions=repetitions, progress=progress, **common)
    bred = None
    if evolve is not None and target_density is not None:
        with display.progress_bar("Evolving") as progress:
            bred = cs.evolve_strategy(
                world,
                target_density=target_density,
                senses=senses,
                agents=counts[0],
                generations=generations,
                progress=progress,
                **common,
            )
        bred.strategy.save(evolve)

    _, sees = powers(cs.Strategy(found.lowest_strategy), move, len(world.shape))
    setup = {"steps": steps, "sees": sees, "move": move, "seed": found.seed}
    if writes is not None:
        setup["writes"] = writes
    document = outputs.as_json(
        "reach", world_fields(world) | setup | _results(found, target_density, bred)
    )
    outputs.write_result(
        found,
        paths,
        document=document,
        draw=partial(_draw, found, target_density),
        title=display.steered(parsed, move, sees),
        to_csv=lambda path: outputs.write_csv(found.to_frame().assign(sees=sees, move=move), path),
    )
    if as_json:
        print(document)
        return
    _show_extremes(found, target_density)
    written = [*paths, evolve] if evolve else paths
    facts = world_facts(world) | strategy_facts(world)
    display.show_facts(facts | setup | _remarks(found, bred), written)


def _check_evolving(path: Path, target: float | None, counts: list[int], generations: int) -> None:
    """Refuse before the survey what would fail after it."""
    if target is None:
        raise InputError("--evolve needs a target; add --target-density")
    if len(counts) > 1:
        raise InputError(
            "--evolve makes a strategy for so many agents; give --agents a single number"
        )
    if outputs.format_of(path) != "json":
        raise InputError(f"--evolve {path} names no strategy file; end it with .json")
    outputs.check_outputs([path], {"json"})
    whole_number("--generations", generations, 1, MAX_GENERATIONS)


def _results(found: cs.Reach, target: float | None, bred: cs.Bred | None) -> dict[str, object]:
    names: tuple[str, ...] = ("agents", "lowest", "highest", "lowest_strategy", "highest_strategy")
    names += ("lowest_interval", "highest_interval", "limits", "caution")
    results = outputs.attributes(found, *names)
    if target is not None:
        verdicts = found.verdict(target).tolist()
        within = [None if words == UNDECIDED else words == WITHIN for words in verdicts]
        results |= {"target_density": target, "within_reach": within, "verdict": verdicts}
    if bred is not None:
        results["evolved"] = {
            "sees": powers(bred.strategy, dimensions=len(found.world.shape))[1],
            "distance": bred.distance,
            "verdict": bred.verdict,
            "densities": bred.densities,
            "density": bred.density,
            "probabilities": bred.strategy.probabilities,
        }
    return results


def _draw(found: cs.Reach, target: float | None) -> "Figure":
    from cellsteer import plots

    figure, ax = plots.figure()
    if target is not None:
        ax.axhline(target, color=plots.PALETTE[1], linestyle="--", linewidth=1.2, label="target")
    found.plot(ax)
    return figure


def _show_extremes(found: cs.Reach, target: float | None) -> None:
    """Show each strategy as `steer --strategy` takes it, on a row of its own to fit 80 columns."""
    extremes = (
        ("lowest", found.lowest, found.lowest_interval, found.lowest_strategy),
        ("highest", found.highest, found.highest_interval, found.highest_strategy),
    )
    rows = []
    for row, agents in enumerate(found.agents):
        for (name, held, intervals, strategies), limit in zip(
            extremes, found.limits[row], strict=True
        ):
            interval = " to ".join(f"{end:.4f}" for end in intervals[row])
            strategy = ",".join(f"{chance:g}" for chance in strategies[row])
            label = f"{agents:,}" if name == "lowest" else ""
            rows.append((label, name, f"{held[row]:.4f}", strategy, interval, f"{limit:.3f}"))
    columns = ("", "density", "strategy", "95% interval", "limit")
    display.show_table((Column("agents", justify="right"), *columns), rows)
    if target is not None:
        for agents, words in zip(found.agents, found.verdict(target), strict=True):
            why = ": the runs are too noisy to tell" * int(words == UNDECIDED and not found.caution)
            print(f"With {counted(agents, 'agent')}, {target:g} is {words}{why}.")
        print()


def _remarks(found: cs.Reach, bred: cs.Bred | None) -> dict[str, object]:
    facts: dict[str, object] = {"caution": found.caution} if found.caution else {}
    if bred is not None:
        sees = powers(bred.strategy, dimensions=len(found.world.shape))[1]
        facts["evolved"] = f"a run stays {bred.distance:.4f} from the target; sees the {sees}"
        facts["verdict"] = bred.verdict
    return facts
