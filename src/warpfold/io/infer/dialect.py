"""How a table is written down: its separator, header and decimal mark, and its columns of text."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from itertools import islice, takewhile, zip_longest

from warpfold.data.cells import LEADING_ZERO, decimal_mark, is_missing, is_number, is_value
from warpfold.data.column_names import distinct_names, find_names, key
from warpfold.data.errors import DataError, NoData
from warpfold.data.schema import TRAINED, Schema
from warpfold.io.formats import delimited
from warpfold.io.formats.files import File
from warpfold.io.formats.patterns import split_column
from warpfold.io.formats.table import Table
from warpfold.io.infer.header import Row, data_below, find_header, spread
from warpfold.io.infer.names import role_of

SAMPLE_LINES = 300
_SAMPLE_BYTES = 2**14
_EDGE = 16  # Of a wide table, this many cells at either end show what each row is.
Text = Collection[str] | bool
_MARKS = "\t;|,"
_QUOTED = re.compile(r'(^|[\t;|, ])"(?:[^"]|"")*+"(?![^\t;|, \r\n])', re.MULTILINE)
_SINGLE_QUOTED = re.compile(r"(^|[\t;|,] ?)'[^']*'([\t;|,]|$)")
_COMMA_NUMBER = re.compile(r"-?\d+(,\d+)?")
_FIRST_CELLS = re.compile(
    r'(?:(?:"[^"]*"|[^"\t;|]){0,300}+[\t;|]){9}|(?:(?:"[^"]*"|[^", ])*+[, ]++){18}'
)


@dataclass(frozen=True)
class Heading:
    """A text file's dialect, and the names and text columns that its first lines show."""

    schema: Schema
    titles: Row | None
    sample: list[Row]
    width: int
    above: list[Row]


def find_heading(file: File, schema: Schema, like: Schema) -> Heading:
    """Work out a text file's dialect from its first lines."""
    with file.as_text().open() as stream, file.decoding():
        lines = [
            line.decode()
            for line in islice(stream, max(schema.data_row or 0, *schema.header_row or (), 7) + 3)
        ]
        more = stream.readlines(_SAMPLE_BYTES)[:SAMPLE_LINES]
        lines = list(map(delimited.without_long_cells, lines + [line.decode() for line in more]))
    return heading_of(lines, schema, like, str(file.path))


def heading_of(lines: list[str], schema: Schema, like: Schema, source: str) -> Heading:
    schema = _with_separator(lines, schema, like)
    rows = dict(delimited.split_rows((_ends(x, schema) for x in lines), schema, source))
    for line, row in rows.items():
        if schema.separator == " " and row[0] in ("#", "%"):  # NumPy's header, or a comment.
            rows[line] = (
                row[1:] if any(map(role_of, row[1:])) and not any(map(is_number, row)) else ["#"]
            )
    numbered_rows = [(line, edges(row)) for line, row in rows.items() if any(row)]
    schema, sample = with_header(numbered_rows, schema, like, source)

    def whole(line: int) -> Row:
        row = next(delimited.split_rows(lines[line - 1 :], schema, source))[1]
        return row[1:] if schema.separator == " " and row[0] in ("#", "%") else row

    width = len(whole(schema.data_row or 1))
    titles = titles_of([whole(line) for line in schema.header_row or ()])
    top = min(schema.header_row or [0])
    above = [whole(line + 1) for line, _ in numbered_rows if top - 6 < line + 1 < top]
    cells = (cell for row in sample[:50] for cell in row)
    schema = schema.decide("the numbers can be read in no other way", decimal=decimal_mark(cells))
    # With another separator than the training data's, the file comes from another program.
    usual = {",": ".", ";": "." if "." in "".join(sample[0]) else ","}.get(schema.separator or "")
    if like.decimal and (schema.separator != "," or like.separator == ","):
        schema = schema.decide(TRAINED, decimal=like.decimal)
    return Heading(
        schema.decide("usual with this separator", decimal=usual), titles, sample, width, above
    )


def read_body(body: delimited.Body, heading: Heading, like: Schema, text: Text = ()) -> Table:
    """Parse the rows under the heading's names, however many cells they prove to have."""
    titles, sample = heading.titles, heading.sample
    most = max(heading.width, *map(len, sample))
    if titles is not None:
        rows = {row[0] for row in sample if len(row) == len(titles) + 1 and row[-1]}
        if len(rows) == len(sample):  # R leaves its names one short.
            titles = ["", *titles]
        # Under `label,values` the rows run on, and the last name stands for them all.
        named = len(titles) - len(list(takewhile(lambda cell: not cell, reversed(titles))))
        longer = sum(any(row[named:]) for row in sample) if named < 2 * _EDGE else 0
        if 2 * longer >= len(sample):
            named -= role_of(titles[named - 1]) in (None, "clock")
            titles = titles[:named] + [f"sample {n + 1}" for n in range(body.width() - named)]
    is_even = len({len(row) for row in sample}) == 1
    for width in (most, None) if titles is None and is_even else (most if titles else None,):
        names = distinct_names(titles, width or body.width())
        try:
            table = delimited.parse(
                body, names, text_columns(names, sample, heading.schema, like, text)
            )
            break
        except DataError:
            if titles or width is None or body.width() == width:
                raise
    for name in names[len(titles or names) :]:
        if not table.blank(name).all():
            place = table.place(int(table.blank(name).argmin()))
            raise delimited.too_many_cells(place, names.index(name))
    table.above = [row for row in heading.above if len(row) == len(names) and all(row)]
    return table


def _ends(line: str, schema: Schema) -> str:
    """A line without its long middle, nor the semicolon with which some loggers end it."""
    mark = schema.separator or ","
    if len(line) > 600 and '"' not in line:
        split = None if mark == " " else mark
        *left, rest = line.split(split, _EDGE)
        if rest.count(mark) > _EDGE:
            line = mark.join([*left, *rest.rsplit(split, _EDGE)[-_EDGE:]])
    if mark != ";" and re.search(r"\w;\s*$", line[-9:]):
        return line.rstrip().removesuffix(";") + "\n"
    return line


def edges(row: Row) -> Row:
    return row if len(row) <= 2 * _EDGE else row[:_EDGE] + row[-_EDGE:]


def with_header(
    numbered_rows: list[tuple[int, Row]], schema: Schema, like: Schema, source: str
) -> tuple[Schema, list[Row]]:
    """The schema with its header and first line of data, and the rows from that line on."""
    if not numbered_rows:
        raise NoData(f"{source} is empty")
    lines, rows = [line + 1 for line, _ in numbered_rows], [row for _, row in numbered_rows]
    names, data = find_header(rows, schema.header)
    guess = tuple(lines[i] for i in names), lines[data] if data < len(lines) else None
    if like.data_row and not (schema.header_row or schema.data_row or schema.header):
        known = set(map(key, like.columns("time", "channels", "label")))
        trained_rows = [
            row for line, row in zip(lines, rows, strict=True) if line in (like.header_row or ())
        ]
        if any(known & set(map(key, row)) for row in trained_rows) if like.header else not names:
            schema = schema.decide(TRAINED, header_row=like.header_row, data_row=like.data_row)
    if schema.header_row:
        if absent := set(schema.header_row) - set(lines):
            raise DataError(f"{source}: line {min(absent)} is empty or too far down for a header")
        data = data_below(rows, lines.index(schema.header_row[-1]))
        guess = guess if guess[0] == schema.header_row else (schema.header_row, None)
    elif schema.data_row and names and lines[names[-1]] >= schema.data_row:
        names = []
    first = schema.data_row or guess[1] or (lines[data] if data < len(lines) else 0)
    if schema.data_row is not None and schema.data_row <= max(schema.header_row or [0]):
        raise DataError(
            f"{source}: --data-row {schema.data_row} must lie below any --header-row; lines count "
            "from 1"
        )
    sample = [row for line, row in zip(lines, rows, strict=True) if line >= first > 0]
    if not sample:
        raise NoData(f"{source} has column names but no rows of data")
    header_row = schema.header_row or tuple(lines[i] for i in names) or None
    is_plain = (header_row or (), first) == guess
    # What the file shows anyway is no instruction for other files, which a model would keep.
    settle = schema.amend if is_plain else schema.decide
    schema = settle("the first row of values", data_row=lines[len(lines) - len(sample)])
    schema = schema.decide("it names what the rows below hold", header_row=header_row)
    return schema.decide(
        "a row of names stands above the values" if header_row else "no row names the columns",
        header=bool(header_row),
    ), sample


def titles_of(rows: list[Row]) -> Row | None:
    """One name for each column, from up to three rows."""
    if len(rows) > 2:
        return [
            index_name or name
            for index_name, name in zip_longest(rows[2], titles_of(rows[:2]) or ())
        ]
    if len(rows) < 2:
        return [rows[0][0].lstrip("#% ") or rows[0][0], *rows[0][1:]] if rows else None
    top, bottom = (row + [""] * (max(map(len, rows)) - len(row)) for row in rows)
    counts = Counter(cell for cell in bottom if not is_missing(cell))
    if max(counts.values(), default=1) == 1:
        return [b if is_number(b) or not a else a for a, b in zip(top, bottom, strict=True)]
    return [
        f"{over} {b}".strip() if counts[b] > 1 else a or b
        for a, over, b in zip(top, spread(top), bottom, strict=True)
    ]


def text_columns(
    names: list[str], sample: list[Row], schema: Schema, like: Schema, text: Text
) -> set[str]:
    """The columns whose spelling matters, so that the parser must not make numbers of them."""
    if text is True:
        return set(names)
    keys = schema.columns("label", "id", "group") + like.columns("label", "id", "group")
    keys += filter(None, [split_column(schema.pattern or like.pattern)[0]])
    worded, outer = set(find_names(names, [*keys, *(text or ())])), edges(names)
    roles = {name: role_of(name) for name in outer if not name[-1].isdigit()}
    worded |= {name for name, role in roles.items() if role in ("label", "outcome", "id", "group")}
    worded -= {name for name in outer if key(name) == "y" and "x" in map(key, roles)}
    worded |= {"prediction"} if any(name.startswith("score_") for name in roles) else set()
    for number, row in enumerate(sample):
        for name, cell in zip(outer, row, strict=False) if number < 5 or len(row) < 9 else ():
            is_word = number < 5 and not (is_value(cell) or is_missing(cell))
            if is_word or (cell[:1] == "0" and cell.isdigit() and LEADING_ZERO.match(cell)):
                worded.add(name)
    return worded


def _with_separator(lines: list[str], schema: Schema, like: Schema) -> Schema:
    """CleverCSV chooses where several marks stand in most lines, or single quotes enclose cells."""
    if declared := re.fullmatch(r'"?sep=(.)"?\s*', lines[0] if lines else ""):
        schema = schema.decide("the first line says so", separator=declared[1])
    lines = _QUOTED.sub(r"\1x", "".join(map(_shortened, lines))).splitlines()
    lines = [x.strip(" ") for x in lines if x.strip(" \t,;") and x[0] not in "#%"]
    body = [line.removesuffix(";") for line in lines[len(lines) // 2 :][:12]]
    marks = [
        mark for mark in dict.fromkeys(_MARKS + (like.separator or ",")) if _in_most(mark, body)
    ]
    if marks == [","]:
        # One name above lines such as `0,25` is a single column with decimal commas.
        is_named = "," not in lines[0] and lines[0][0].isalpha() and not schema.decimal
        if (is_named or schema.decimal == ",") and all(map(_COMMA_NUMBER.fullmatch, body)):
            marks = [";"]
    if body and all(" " in line and any(map(is_number, line.split())) for line in body[:3]):
        has_only_numbers = marks == [","] and all(map(is_number, body[0].split()))
        marks = [" "] if has_only_numbers or not marks else marks
    is_quoted = any(map(_SINGLE_QUOTED.search, body))
    if is_quoted or (len(marks) > 1 and not schema.separator):
        import clevercsv

        marks = [schema.separator] if schema.separator else marks
        dialect = clevercsv.Detector().detect("\n".join(lines[:3] + body), marks)
        if dialect and dialect.delimiter in marks:
            quote = "'" if dialect.quotechar == "'" and is_quoted else None
            reason = "it gives the most even rows"
            schema = schema.decide(reason, separator=dialect.delimiter, quote=quote)
    return schema.decide("no other divides the rows", separator=(marks or [","])[0])


def _in_most(mark: str, lines: list[str]) -> bool:
    return 2 * sum(mark in line for line in lines) >= len(lines) > 0


def _shortened(line: str) -> str:
    """A long line's first cells. All such lines keep as many, so that they stay even."""
    start = _FIRST_CELLS.match(line) if len(line) > 400 else None
    return f"{start[0]}0\n" if start else line
