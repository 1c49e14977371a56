"""A workbook's assertions with their evidence and amounts, for the report."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from dsaudit.audit import Assertion, Engagement, Line, Misstatement, Totals
from dsaudit.audit.assessment import MET, METHODS, AuditMethod
from dsaudit.audit.rows import ALL, DONE, PLANNED, STATEMENTS
from dsaudit.audit.signoff import ERROR
from dsaudit.calc import Call, Recalculation
from dsaudit.errors import BeliefError
from dsaudit.tables.audit.engagement import read_engagement
from dsaudit.tables.reading.grid import as_grid
from dsaudit.tables.reading.options import choice, flag
from dsaudit.text import key
from dsaudit.workpapers import FilledTemplate
from dsaudit.xlsx.formula_text import reference

_INPUTS = ("Scope", "Evidence", "Misstatements", "Balances", "Materiality", "PerformanceMateriality")


class Link(NamedTuple):
    """A row of evidence. `account` is a cycle or the statements where the row is about all of one."""

    source: str
    account: str
    assertion: str
    support: float
    against: float
    status: str
    counted: bool
    contradicts: bool


class Account(NamedTuple):
    """An account's assertions, its `All` line, and the evidence on them or on a whole above them."""

    name: str
    lines: list[Line]
    whole: Line
    links: list[Link]


class Assessment(NamedTuple):
    """One engagement under one method. `cell` is where the workbook shows it."""

    cell: str
    method: str
    accounts: list[Account]
    misstatements: list[Misstatement]
    totals: Totals

    @property
    def lines(self) -> list[Line]:
        return [line for account in self.accounts for line in account.lines]

    @property
    def has_amounts(self) -> bool:
        """Whether a total of 0 means that nothing was found, and not that nothing was asked."""
        return bool(self.misstatements or self.totals.performance)

    @property
    def not_met(self) -> list[Line]:
        return [line for line in self.lines if line.status != MET]


def of_workbook(result: Recalculation, paper: FilledTemplate | None) -> tuple[Assessment, ...]:
    """What a template's own tables conclude, or else what the workbook's watched calls of DS_ASSESS do."""
    if paper and paper.condition.light == ERROR:
        return ()
    if paper and paper.template == "engagement":
        read = _of_engagement
    elif paper and paper.template == "sampling" and paper.format > 1:
        read = _of_sample
    else:
        return _of_calls(result.watched)
    if any(cell.calls for cell in result.listed):
        return ()
    try:
        found = read(paper)
    except BeliefError:
        return ()  # a DS_ call has failed for the same cause
    return (found,) if found and found.accounts else ()


def _of_engagement(paper: FilledTemplate) -> Assessment | None:
    method, *tables = paper.arguments("Method", *_INPUTS)
    engagement = read_engagement(*tables)
    return _assessment("Assessment", engagement, choice(method, "method", METHODS, "prudent"), False)


def _of_sample(paper: FilledTemplate) -> Assessment | None:
    """Its one assertion, with the status that the samples give it."""
    verdict = paper.sample_verdict
    claim, units = verdict.claim, verdict.units
    names = claim.account, claim.assertion
    rows = [verdict.other._replace(account=claim.account, assertion=claim.assertion)]
    rows += (sample.evidence(claim) for sample in verdict.samples)
    engagement = Engagement([Assertion(*names)], rows, units.misstatements(units.evidence(claim)))
    found = _assessment("StatusNow", engagement, "prudent", False)
    [account] = found.accounts
    line = verdict.lines[-1]._replace(account=claim.account, assertion=claim.assertion, status=verdict.status)
    return found._replace(
        accounts=[account._replace(lines=[line], whole=account.whole._replace(status=line.status))]
    )


def _of_calls(calls: Iterable[Call]) -> tuple[Assessment, ...]:
    """One for each distinct call of DS_ASSESS.

    Calls that count planned work are a forecast, and are left out wherever the file has the present state.
    """
    found: dict[bool, list[Assessment]] = {False: [], True: []}
    seen = []
    for call in calls:
        if call.arguments in seen:
            continue
        seen.append(call.arguments)
        try:
            engagement, method, planned = _read_call(call.arguments)
            assessment = _assessment(reference(call.sheet, call.address), engagement, method, planned)
        except BeliefError:
            continue  # reported as the cell's DS_ error
        if all(assessment.accounts != other.accounts for other in found[planned]):
            found[planned].append(assessment)
    return tuple(found[False] or found[True])


def _read_call(arguments: Sequence[object]) -> tuple[Engagement, AuditMethod, bool]:
    """What a call of DS_ASSESS asks. Its engagement is still in memory, so nothing is solved again."""
    options = [None if each is None else as_grid(each) for each in (*arguments[2:], None, None, None, None)]
    method, planned, misstatements, performance = options[:4]
    scope, evidence = map(as_grid, arguments[:2])
    return (
        read_engagement(scope, evidence, misstatements, performance=performance),
        choice(method, "method", METHODS, "prudent"),
        flag(planned, "planned", False),
    )


def _assessment(cell: str, engagement: Engagement, method: AuditMethod, planned: bool) -> Assessment:
    lines: dict[str, list[Line]] = defaultdict(list)
    for line in engagement.assess(method, planned):
        lines[line.account].append(line)
    links: dict[str, list[Link]] = defaultdict(list)
    spellings: dict[str, str] = {}
    for row in engagement.evidence():
        source = spellings.setdefault(key(row.source), row.source)
        counted = row.status == DONE or (planned and row.status == PLANNED)
        link = Link(source, row.account, row.assertion, *row.rating, row.status, counted, row.contradicts)
        links[key(row.account)].append(link)
    cycles = {key(row.account): row.cycle for row in engagement.scope}
    accounts = []
    for name, rows in lines.items():
        if rows[0].assertion != ALL:
            wholes = (name, cycles[key(name)], STATEMENTS)
            bearing = [link for whole in wholes for link in links[key(whole)]]
            accounts.append(Account(name, rows[:-1], rows[-1], bearing))
    words = f"{method}, with planned work" if planned else method
    return Assessment(cell, words, accounts, engagement.misstatements(), engagement.totals)
