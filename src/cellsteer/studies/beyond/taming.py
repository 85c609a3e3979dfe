"""A film of a team taming Life."""

from cellsteer import plots
from cellsteer.control import Team, steer
from cellsteer.studies.beyond.protocol import AGENTS, LIFE, PAPER
from cellsteer.studies.chapter import Exhibit, Section
from cellsteer.studies.drawing import GREY, RED, WIDTH
from cellsteer.studies.lab import Lab

TARGET = 0.3
STEPS = 250


def section(lab: Lab) -> Section:
    outcome = steer(
        LIFE,
        Team(target_density=TARGET),
        agents=AGENTS,
        steps=STEPS,
        frames=True,
        rng=lab.rng,
        threads=lab.threads,
    )
    figure, ax = plots.figure(figsize=(0.56 * WIDTH, 0.42 * WIDTH))
    ax.axhline(TARGET, color=GREY, linestyle=":", label="the target")
    ax.axhline(PAPER["Life"], color=RED, linestyle="--", linewidth=1.2, label="the paper's best")
    plots.density(outcome.times, outcome.density, ax, label="the team").set_ylim(bottom=0)
    film = Exhibit(
        "taming",
        "A team tames Life",
        f"{AGENTS} agents see the {outcome.sees} and {outcome.move} their cells. The film shows "
        "every step.",
        outcome.to_frame().assign(sees=outcome.sees, move=outcome.move),
        figure,
        outcome.frames,
    )
    return Section(
        "A team at work",
        f"One run, from a random start to a target of {TARGET}. In each step the team writes "
        f"at most {AGENTS} of the 10,000 cells, and Life decides the rest.",
        [film],
        [],
        finding=f"A team of {AGENTS} agents, asked for density {TARGET}, takes Life to "
        f"{outcome.density[..., -1].item():.3f}. The paper's best is {PAPER['Life']}.",
    )
