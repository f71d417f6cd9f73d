"""The text in one field of JSON Lines, CSV or TSV."""

import csv
import itertools
import json
from collections.abc import Iterable, Iterator
from typing import Any

Record = list[tuple[str, str]]  # each field's name and text


def read_field(records: Iterable[Record], field: str | None, name: str) -> Iterator[str]:
    """Each record's text in `field`, or for "*" in every field that holds a letter."""
    names: dict[str, None] = {}
    for record in records:
        if field not in names:
            names |= dict.fromkeys(key for key, _ in record if len(names) < 50 or key == field)
        if field is None and names:
            break
        for key, text in record:
            if key == field or (field == "*" and any(map(str.isalpha, text))):
                yield text
    if names and field not in [*names, "*"]:
        problem = "holds records" if field is None else f"has no field {field!r}"
        raise ValueError(
            f"{name} {problem}: give --field and one of {str(list(names))[1:-1]:.400}, "
            "or '*' for every field that holds text"
        )


def json_records(lines: Iterator[str], name: str) -> Iterator[Record]:
    """Each line is a record, or a list of them."""
    for number, line in enumerate(lines, 1):
        try:
            yield list(_fields(json.loads(line, strict=False), "")) if line.strip() else []
        except (ValueError, RecursionError) as error:
            fault = f"{getattr(error, 'msg', error)}. JSON Lines has one whole record on each line"
            raise ValueError(f"{name}, line {number}: {fault}") from None


def _fields(value: Any, name: str) -> Iterator[tuple[str, str]]:
    """Nested fields get dotted names, and a list of words or numbers is one line."""
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _fields(inner, f"{name}.{key}" if name else key)
    elif isinstance(value, list) and not all(type(item) in (str, int) for item in value):
        for inner in value:
            yield from _fields(inner, name)
    elif isinstance(value, list):
        yield name, " ".join(map(str, value))
    else:
        yield name, str(value) if type(value) in (str, int) else ""


def table_records(lines: Iterator[str], name: str) -> Iterator[Record]:
    """The first line names the fields, and shows what parts them: spreadsheets differ."""
    first = next((line for line in lines if line.strip(",;\t \n")), "")
    delimiter = max("\t,;" if ".tsv" in name.lower() else ",;\t", key=first.count)
    csv.field_size_limit(2**31 - 1)  # by default, a long article is refused
    is_tsv = delimiter == "\t"  # many of those leave the quotes in their text unescaped
    rows = csv.reader(itertools.chain([first], lines), delimiter=delimiter, strict=not is_tsv)
    try:
        header = [key.strip() for key in next(rows)]
        for row in rows:
            if any(row[len(header) :]):
                raise csv.Error(f"{len(row)} fields, but the first line names {len(header)}")
            if is_tsv and any("\t" in cell and "\n" in cell for cell in row):
                raise csv.Error("a quote opens a field, and runs on over the rows after it")
            yield list(zip(header, row))
    except csv.Error as error:
        raise ValueError(f"{name}, line {rows.line_num}: {error}") from None


READERS = dict.fromkeys([".jsonl", ".ndjson", ".json"], json_records)
READERS |= dict.fromkeys([".csv", ".tsv"], table_records)
