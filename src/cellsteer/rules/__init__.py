"""Rules of cellular automata. Every notation ends here."""

from cellsteer.rules.evolved import EVOLVED, EvolvedRule
from cellsteer.rules.models import MODELS
from cellsteer.rules.names import NAMES
from cellsteer.rules.published import PUBLISHED, PUBLISHED_SIZES, PublishedRule, PublishedScore
from cellsteer.rules.rule import Rule, RuleLike, as_rule
from cellsteer.rules.schedules import Schedule, as_rule_or_schedule
from cellsteer.rules.updates import Update

__all__ = [
    "EVOLVED",
    "MODELS",
    "NAMES",
    "PUBLISHED",
    "PUBLISHED_SIZES",
    "EvolvedRule",
    "PublishedRule",
    "PublishedScore",
    "Rule",
    "RuleLike",
    "Schedule",
    "Update",
    "as_rule",
    "as_rule_or_schedule",
]
