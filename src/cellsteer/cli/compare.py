"""`cellsteer compare`: which controller does best in a world, and is that more than luck?"""

from functools import partial
from typing import Annotated, Any

from typer import Option

import cellsteer as cs
from cellsteer.base.errors import InputError
from cellsteer.base.plurals import counted
from cellsteer.cli import display, options, outputs
from cellsteer.cli.controllers import HELP, read_controllers, read_strategy
from cellsteer.cli.options import AGENTS, CONTROLLER
from cellsteer.cli.parameters import given_values
from cellsteer.cli.worlds import WorldOptions, taking_world, world_facts, world_fields
from cellsteer.control.names import CONTROLLERS

_ALONE = "alone"


@taking_world()
def compare(
    rule: options.RuleOrPattern,
    setting: WorldOptions,
    strategy: Annotated[
        list[str] | None,
        Option(
            metavar="FILE|P0,...,P9",
            help="A file from learn, reach or control, or the ten chances P(m). Give any number.",
            rich_help_panel=AGENTS,
        ),
    ] = None,
    controller: Annotated[
        list[str] | None,
        Option(metavar="NAME", help=f"Give any number. {HELP}", rich_help_panel=CONTROLLER),
    ] = None,
    alone: Annotated[
        bool, Option(help="Also run the world with no agents.", rich_help_panel=AGENTS)
    ] = True,
    steps: options.Steps = 2000,
    out: options.Out = None,
    as_json: options.Json = False,
    seed: options.Seed = None,
    threads: options.Threads = None,
    **given: Any,
) -> None:
    """Let several strategies and controllers steer the same starts under the same noise.

    Each side has 100 cells by default, and there are 16 replicas. All are judged by
    --target-density. --out takes png, svg, pdf, csv (a row for each run) and json.
    """
    paths, strategies = outputs.check_outputs(out, outputs.RESULT_FORMATS), strategy or []
    own = {name: given.pop(name, None) for name in CONTROLLERS.parameters()}
    names = [*strategies, *(controller or []), *[_ALONE] * alone]
    if twice := [name for name in names if names.count(name) > 1]:
        raise InputError(f"{twice[0]} is given twice; give each strategy and controller once")
    if len(names) < 2:
        raise InputError("there is nothing to compare; give --strategy or --controller")
    guides = [
        *map(read_strategy, strategies),
        *read_controllers(controller or [], own, shared=["target_density"]),
        *[None] * alone,
    ]
    world, start = setting.read(rule)
    with display.progress_bar("Comparing") as progress:
        result = cs.compare_controllers(
            world,
            dict(zip(names, guides, strict=True)),
            steps=steps,
            target_density=own["target_density"],
            **given_values(given),
            start=start,
            replicas=setting.replicas,
            rng=seed,
            threads=threads,
            progress=progress,
        )

    settings = outputs.attributes(result, "steps", "agents", "writes", "target_density", "seed")
    tables = {"summary": result.summary(), "differences": result.differences()}
    document = outputs.as_json(
        "compare",
        world_fields(world, result.replicas)
        | given_values(own)
        | settings
        | {name: table.to_dict("records") for name, table in tables.items()}
        | {"refusals": result.refusals},
    )
    title = f"{world.rule.name}, {counted(result.agents, 'agent')}"
    draw = partial(outputs.chart, result.plot)
    outputs.write_result(result, paths, document=document, draw=draw, title=title)
    if as_json:
        print(document)
        return
    _show_tables(result)
    facts = {name.partition("_")[0]: value for name, value in given_values(settings).items()}
    refusals = {f"{name} ": reason for name, reason in result.refusals.items()}
    display.show_facts(refusals | world_facts(world, result.replicas) | facts, paths)


def _show_tables(result: cs.ControllerComparison) -> None:
    columns = {"controller": "{controller}", "sees": "{sees}", "held": "{held:.4f}"}
    columns["95% interval"] = "{held_low:.4f} to {held_high:.4f}"
    if aimed := result.target_density is not None:
        columns["reached"] = "{reached:.0%}"
    rows: list[Any] = result.summary().to_dict("records")
    display.show_table(
        list(columns), [[cell.format_map(row) for cell in columns.values()] for row in rows]
    )
    rows = result.differences().to_dict("records")
    lines = [
        [
            f"{row['first']} - {row['second']}",
            row["measure"],
            f"{row['difference']:+.4f}",
            f"{row['low']:+.4f} to {row['high']:+.4f}",
            "yes" if row["clear"] else "no",
        ]
        for row in rows
        if not (aimed and row["measure"] == "held")
    ]
    if lines:
        display.show_table(["pair", "measure", "difference", "95% interval", "clear"], lines)
