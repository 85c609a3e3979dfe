"""Every claim again under other readings of the paper, each of which changes one thing."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from operator import call

import pandas as pd

from cellsteer.studies.chapter import Exhibit, Section
from cellsteer.studies.claims import HELD, SOURCE_SCALE, Verdict
from cellsteer.studies.control import active, life, passive
from cellsteer.studies.control.agents import CLASSROOM
from cellsteer.studies.control.choices import Reading, ReadingLab
from cellsteer.studies.control.curves import LATTICE
from cellsteer.studies.lab import Lab
from cellsteer.studies.report import MAX_EFFORT

Experiment = Callable[[Lab], Section]
Verdicts = dict[str, Verdict]  # By statement.

OURS = "Ours"
# These were fixed before any was run. The two sizes are the paper's own.
READINGS = {
    OURS: Reading(),
    "Walk": Reading(move="walk"),
    "One write": Reading(writes=1),
    "All 13²": Reading(shape=CLASSROOM),
    "All 100²": Reading(shape=LATTICE),
    "Shorter": Reading(duration=0.1),
    "Longer": Reading(duration=10),
    "Undo": Reading(undo=True),
    "Acting": Reading(acting=True),
}
_WITH_AGENTS = (passive.learning, active.frustrated_worlds, life.learning)
_MORE_RUNS = 8  # Times as many, which lets "always" hold.

# The chapter tests four claims twice. Here each has one row, and the columns give the settings.
_FIRST_SETTINGS = (
    ", at the paper's 100 steps",
    ", on 13² cells",
    ", if all 20 agents write in each step",
)
_SECOND_SETTINGS = ("after 1,000 steps", "after 5,000 steps", "on 100² cells", "write in each step")

_MARKS = dict(zip(SOURCE_SCALE, ("yes", "close", "?", "no"), strict=True))


@dataclass(frozen=True)
class Score:
    """A reading's verdicts. Where it does not apply, ours stand."""

    ours: Verdicts
    own: Verdicts

    @property
    def verdicts(self) -> list[Verdict]:
        return list((self.ours | self.own).values())

    @property
    def held(self) -> int:
        return sum(verdict in HELD for verdict in self.verdicts)

    @property
    def gained(self) -> int:
        return sum(own in HELD and self.ours[claim] not in HELD for claim, own in self.own.items())

    @property
    def lost(self) -> int:
        return sum(own not in HELD and self.ours[claim] in HELD for claim, own in self.own.items())

    @property
    def better_throughout(self) -> bool:
        return self.gained > 0 and all(self._rise(claim) >= 0 for claim in self.own)

    def mark(self, claim: str) -> str:
        if claim not in self.own:
            return "n/a"
        rise = self._rise(claim)
        return _MARKS[self.own[claim]] + ("▲" if rise > 0 else "▼" if rise < 0 else "")

    def _rise(self, claim: str) -> int:
        return SOURCE_SCALE.index(self.ours[claim]) - SOURCE_SCALE.index(self.own[claim])


def run_all(lab: Lab, parts: Iterable[tuple[Experiment, float]]) -> list[Section]:
    """Return the chapter's sections as `Lab.run_all` makes them, and then the comparison."""
    first, costs = lab.twin(), dict(parts)
    work = [
        reading.duration * sum(cost for job, cost in costs.items() if _applies(reading, job))
        for reading in READINGS.values()
    ]
    made = {}
    for part, name in lab.each(list(READINGS), work):
        # Every reading starts from the same random numbers.
        twin = replace(part, rng=first.twin().rng)
        made[name] = _run(ReadingLab(**vars(twin), reading=READINGS[name]), costs)
    return [*made[OURS], comparison({name: verdicts_of(each) for name, each in made.items()})]


def _applies(reading: Reading, experiment: Experiment) -> bool:
    """Without agents, only the duration can matter, and a size that is not the usual one."""
    resized = reading.shape not in (None, LATTICE)
    return experiment in _WITH_AGENTS or reading == Reading() or resized or reading.duration != 1


def _run(lab: ReadingLab, costs: Mapping[Experiment, float]) -> list[Section]:
    parts = lab.each(list(costs), list(costs.values()))
    # Our own sections must stay the chapter's, and long runs are too dear to repeat.
    run = _decisively if lab.reading != Reading() and lab.reading.duration <= 1 else call
    return [run(job, part) for part, job in parts if _applies(lab.reading, job)]


def _decisively(experiment: Experiment, lab: Lab) -> Section:
    """Repeat an undecided experiment once, since its runs were counted for our reading."""
    section = experiment(lab)
    if Verdict.INCONCLUSIVE not in verdicts_of([section]).values():
        return section
    return experiment(replace(lab, effort=min(_MORE_RUNS * lab.effort, MAX_EFFORT)))


def verdicts_of(made: Sequence[Section]) -> Verdicts:
    verdicts = {}
    for claim in (claim for section in made for claim in section.claims):
        statement = claim.statement
        for setting in _FIRST_SETTINGS:
            statement = statement.removesuffix(setting)
        if not statement.endswith(_SECOND_SETTINGS):
            verdicts[statement] = claim.verdict
    return verdicts


def comparison(verdicts: Mapping[str, Verdicts]) -> Section:
    scores = {name: Score(verdicts[OURS], own) for name, own in verdicts.items()}
    caption = (
        "Walk: agents step instead of jumping. One write: those that apply a strategy take turns. "
        "All 13² and All 100²: every lattice has that size. Shorter and Longer: by ten times. "
        "Undo: learners take back their flips. Acting: they write as their strategy says. "
        "Yes is reproduced, ? inconclusive and no not reproduced; ▲ is better than ours and ▼ "
        "worse. Where a reading does not apply (n/a), the totals count our verdict. Other "
        f"readings, except Longer, repeat an inconclusive experiment with {_MORE_RUNS} times the "
        "runs. A claim that we test twice above has one row."
    )
    return Section(
        "Other readings",
        "Is our reading to blame for the failures? Each column changes one thing in every "
        f"experiment. A claim holds if it is reproduced or close. {_conclusion(scores)} Two kinds "
        "of gain are weak. For Figures 2 to 4 and 6 the paper states 100² cells and 100 steps, so "
        "other values depart from it. And with one write, the density for target 5.4 is still "
        "falling when it is measured.",
        [Exhibit("readings", "Claims by readings", caption, _table(scores))],
        [],
    )


def _table(scores: Mapping[str, Score]) -> pd.DataFrame:
    """List the claims that do not hold for us, then those that some reading loses, then totals."""
    ours, columns = scores[OURS].own, scores.values()
    steady = [c for c in ours if all(score.own.get(c, ours[c]) in HELD for score in columns)]
    listed = sorted((c for c in ours if c not in steady), key=lambda claim: ours[claim] in HELD)
    rows: dict[str, Sequence[object]] = {
        claim: [score.mark(claim) for score in columns] for claim in listed
    }
    rows["Other claims, which hold under every reading"] = [len(steady)] * len(scores)
    for verdict in SOURCE_SCALE:
        rows[f"Total {verdict}"] = [score.verdicts.count(verdict) for score in columns]
    rows[f"Hold, of {len(ours)}"] = [score.held for score in columns]
    rows["Gained on ours"] = [score.gained for score in columns]
    rows["Lost"] = [score.lost for score in columns]
    cells = [[label, *map(str, row)] for label, row in rows.items()]
    return pd.DataFrame(cells, columns=["Claim", *scores])


def _conclusion(scores: Mapping[str, Score]) -> str:
    ours = scores[OURS]
    more = [f"{name} ({score.held})" for name, score in scores.items() if score.held > ours.held]
    sound = [name for name, score in scores.items() if score.better_throughout]
    return (
        f"Under ours, {ours.held} of {len(ours.own)} claims hold. "
        f"Readings under which more hold: {', '.join(more) or 'none'}. "
        f"Readings that gain a claim and worsen no verdict: {', '.join(sound) or 'none'}."
    )
