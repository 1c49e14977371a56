"""One engagement from a team's engagements and sampling workpapers."""

from collections.abc import Sequence

from dsaudit.errors import InputError
from dsaudit.templates import drafted
from dsaudit.workpapers import sampling
from dsaudit.workpapers.contents import Inputs, Note, counted, first_of, in_words
from dsaudit.workpapers.original import FilePath, Original, open_original
from dsaudit.workpapers.own_sheets import sheets_to_carry
from dsaudit.workpapers.reconciling import TRACED, Merger, Share
from dsaudit.workpapers.upgrading import to_fill_in
from dsaudit.workpapers.writing.additions import OwnSheet
from dsaudit.workpapers.writing.new_file import NewFile, Written, free_path

_MOST_SHOWN = 50
_AGREE = "Make them agree, and merge again."
_BASE = (
    "If these are copies of one file, give that file with --base: what only one copy changed is then taken."
)
_EDITED = (
    "No copy agrees with the base, {}, so it may have been edited since it was copied. If so, give the base "
    "as it was then, and the edited one as a file to merge; or undo the edit, and make it in the merged "
    "file. If the copies made the same change, make it in the base too."
)
_ONE_COPY = (
    "One copy cannot show whether it was changed or its base, {}. If the base was not, leave it out. If it "
    "was, give the base as it was when it was copied, and the edited one as a file to merge."
)
_SAMPLE = "For a sample to replace its earlier results, give the engagement that has them as --base."
_TWO_EDITS = "Where two copies changed a row, keep the changes in one, and undo them in the other."
_NO_COPY = (
    "{} is no copy of the base, as its Origin sheet lacks the base's originals. If it is a late copy of an "
    "earlier file, merge the others first; then merge it with their result, and give that file as --base."
)


def merge(files: Sequence[FilePath], out: FilePath, base: FilePath | None = None) -> Written:
    """Write one unsigned engagement with the rows of all the files, and the file that each row came from.

    Equal rows become one, and rows or settings that disagree are refused. `base` is the engagement that
    the team's files are copies of: what a copy changed is taken, if another still has it as it was there.
    Raises InputError or OSError.
    """
    path = free_path(out)
    opened = [open_original(file) for file in ([] if base is None else [base]) + list(files)]
    if not files:
        raise InputError("Give the files to merge.")
    if base is not None and opened[0].paper.template != "engagement":
        raise InputError(f"{opened[0].path} is no engagement, so it cannot be the base.")
    originals = _distinct(opened, based=base is not None)
    common = originals[0] if base is not None else None
    new = NewFile(drafted("engagement"), path)
    engagements = [each for each in originals if each.paper.template == "engagement"]
    sheets = sheets_to_carry(engagements, common, new)
    shares = [_share(original, new, sheets[original.path], original is common) for original in originals]
    shares.sort(key=lambda share: share.inputs.template != "engagement")
    samples = shares[len(engagements) :]
    merger = Merger(shares, common, new.own_columns)
    inputs = merger.merged()
    if clashes := merger.clashes:
        head = f"The files disagree in {counted(len(clashes), 'place')}, so nothing was written."
        raise InputError(
            "\n\n".join([f"{head} {_cure(merger, common, bool(samples))}", *first_of(clashes, _MOST_SHOWN)])
        )
    sizes = ", ".join(f"{name} {len(inputs.rows(name)):,}" for name in TRACED)
    new.tell([Note(f"Rows from {counted(len(originals), 'file')}: {sizes}.")])
    for original, note in merger.notes:
        new.tell([note], original)
    for original, own in samples:
        new.tell(sampling.against_engagement(original.paper, inputs), original)
        new.tell(sampling.left_behind(original, own, [each.inputs for each in samples], inputs), original)
    new.tell(sampling.counted_twice(inputs))
    to_do = dict.fromkeys(step for each in engagements for step in to_fill_in(each.paper))
    return new.write(inputs, list(to_do))


def _distinct(opened: list[Original], based: bool) -> list[Original]:
    """Equal files count once. But a copy that nobody touched shows what the base had, so it stays."""
    first: dict[tuple[str, bool], Original] = {}
    for each in opened:
        first.setdefault((each.sha256, based and each.path.samefile(opened[0].path)), each)
    return list(first.values())


def _cure(merger: Merger, base: Original | None, sampled: bool) -> str:
    if not base:
        return f"{_AGREE} {_BASE}" + f" {_SAMPLE}" * sampled
    if merger.strangers:
        return f"{_AGREE} {_NO_COPY.format(merger.strangers[0].path)}"
    if merger.base_in_doubt:
        return (_ONE_COPY if len(merger.copies) == 1 else _EDITED).format(base.path)
    return f"{_AGREE} {_TWO_EDITS}" if len(merger.copies) > 1 else _AGREE


def _share(original: Original, new: NewFile, sheets: dict[int, OwnSheet], is_base: bool) -> Share:
    paper = original.paper
    if paper.template not in ("engagement", "sampling"):
        raise InputError(
            f"{original.path} is a {paper.template} workpaper. Only engagements and sampling merge."
        )
    if paper.template == "sampling" and paper.format == 1:
        raise InputError(f"{original.path}: {paper.condition.outdated}")
    original.refuse_errors("merge")
    if paper.template == "engagement":
        inputs = new.take(original, "merge, as the base" if is_base else "merge", sheets)
        # A blank stands for the prudent method, and must not give way to one that shows less risk.
        inputs.values["Method"] = inputs.values.get("Method") or "prudent"
        return Share(original, inputs)
    try:
        result = sampling.for_engagement(paper)
    except InputError as error:
        raise InputError(f"{original.path}: {error}") from None
    new.cite(original, "merge")
    new.tell(result.notes, original)
    new.tell((Note(in_words(row["Note"]), serious=True) for row in original.open_notes()), original)
    values = {name: paper.inputs.values[name] for name in ("Client", "Period")}
    return Share(original, Inputs("sampling", values, result.tables))
