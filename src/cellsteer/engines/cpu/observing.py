"""What kernels do between steps: fill the record, report progress, and look out for a stop."""

from typing import NamedTuple

from cellsteer.engines.cpu.jit import inline
from cellsteer.engines.cpu.pointers import atomic_add, pointer_to
from cellsteer.engines.cpu.sheets import Sheet, population, unpack
from cellsteer.engines.cpu.threads import report, stopped
from cellsteer.engines.record import Record

# Threads share the board, so a report costs a cache miss, which a small step would feel.
_STEPS_BETWEEN_REPORTS = 256
_ITEMS_WORTH_A_REPORT = 1 << 16


class Part(NamedTuple):
    """The rows that a sheet answers for: a band of one lattice, or several whole rings."""

    replica: int
    replicas: int
    top: int  # In the replica.
    rows: int  # Of each replica.
    margin: int  # Rows of the sheet above the first of them.


@inline
def observe(record: Record, sheet: Sheet, part: Part, step: int) -> None:
    if record.populations.size == 0 and record.frames.size == 0:
        return
    time, due = step // record.every, step % record.every == 0
    if record.populations.size and (due or step >= record.tail):
        for ring in range(part.replicas):
            count = population(sheet, part.margin + ring, part.rows)
            # The bands of one lattice add up from different threads.
            if due:
                atomic_add(pointer_to(record.populations[part.replica + ring]), time, count)
            if step >= record.tail:
                atomic_add(pointer_to(record.totals), part.replica + ring, count)
    if record.frames.size and due:
        first = part.replica * sheet.layout.height + part.top
        unpack(sheet, part.margin, record.frames[time], first, part.replicas * part.rows)


@inline
def carry_on(sheet: Sheet, done: int, total: int) -> bool:
    """Note that a part has done one more step, `done` of `total`; return False to stop."""
    large = sheet.layout.layer > _ITEMS_WORTH_A_REPORT
    if large:
        report(sheet.board, 1)
    elif done % _STEPS_BETWEEN_REPORTS == 0 or done == total:
        report(sheet.board, (done - 1) % _STEPS_BETWEEN_REPORTS + 1)
    return not stopped(sheet.board)
