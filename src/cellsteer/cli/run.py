"""`cellsteer run`: what does this rule do?"""

from functools import partial

import cellsteer as cs
from cellsteer.base.streams import resolve_seed
from cellsteer.cli import display, options
from cellsteer.cli.outputs import check_outputs
from cellsteer.cli.recording import FORMATS, check_pattern_outputs, present, record
from cellsteer.cli.starts import (
    choose_boundary,
    choose_shares,
    choose_start,
    read_schedule,
    read_subject,
)
from cellsteer.rules.schedules import last_rule


def run(
    rule: options.RuleOrPattern,
    shape: options.Shape = None,
    density: options.Density = None,
    shares: options.Shares = None,
    start: options.Start = None,
    rules: options.Rules = None,
    boundary: options.OwnBoundary = None,
    steps: options.Steps = 100,
    replicas: options.Replicas = None,
    out: options.Out = None,
    every: options.Every = 1,
    as_json: options.Json = False,
    seed: options.Seed = None,
    threads: options.Threads = None,
    device: options.Device = "cpu",
) -> None:
    """Simulate a rule, or a pattern.

    Rules may take turns, as in "W184 for 73 then W232".
    Each side has 100 cells by default. A pattern runs on its own surface.
    --out takes png, svg, pdf, gif, csv (shares by step), npy, rle, cells (last cells) and json.
    """
    paths = check_outputs(out, FORMATS)
    schedule = read_schedule(rule)
    parsed, source = read_subject(str(schedule.rule_at(0)) if schedule else rule, start, rules)
    running = schedule or parsed
    mixture, seed = choose_shares(parsed, shares, density, source), resolve_seed(seed)
    first, layout, infinite = source, None, False
    if isinstance(source, cs.Pattern) and shape is None and boundary is None and not schedule:
        with display.progress_bar("Scouting") as progress:
            run_leg = partial(cs.run, threads=threads, device=device)
            layout = source.lay_out(steps, run_leg, progress)
        first, infinite = layout.cells, source.is_infinite(steps)
    check_pattern_outputs(paths, last_rule(running), infinite=infinite)
    boundary = choose_boundary(boundary, source)
    sides, cells = choose_start(
        parsed, start=first, shape=shape, density=density, replicas=replicas, default_side=100
    )
    if cells is None:
        cells = cs.random_cells(
            sides,
            density,
            shares=mixture,
            replicas=replicas,
            rng=seed,
            threads=threads,
            device=device,
        )
    stacked = cells.ndim > parsed.dimensions

    simulate = partial(
        cs.simulate,
        running,
        steps=steps,
        boundary=boundary,
        rng=seed,
        threads=threads,
        device=device,
    )
    recording = record(
        partial(simulate, cells),
        partial(simulate, cells[:1] if stacked else cells),
        paths,
        shape=sides,
        replicas=len(cells) if stacked else 1,
        steps=steps,
        every=every,
        states=running.states,
    )
    settings = {} if layout is None else {"surface": layout.surface.kind}
    present(
        "run",
        recording,
        paths,
        boundary=boundary,
        settings=settings,
        as_json=as_json,
        layout=layout,
        infinite=infinite,
    )
