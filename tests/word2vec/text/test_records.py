"""JSON Lines, CSV and TSV give the words of a field, and nothing of their syntax."""

import csv
import gzip
import io
import json

import pytest

from tests.word2vec.text.reading_back import lines_of

RECORDS = [
    {"id": 1, "title": "Tea", "body": 'It’s "hot",\nand;\tsweet'},
    {"id": 2, "title": "Ice", "body": ""},
    {"id": 3, "title": "Café", "body": "So dark"},
]
BODIES = [["it's", "hot"], ["and", "sweet"], ["so", "dark"]]


def table(**dialect):
    file = io.StringIO()
    csv.writer(file, **dialect).writerows([RECORDS[0], *map(dict.values, RECORDS)])
    return file.getvalue()


FILES = {
    "a.jsonl": "\n\n".join(map(json.dumps, RECORDS)),
    "a.JSONL.gz": "\r\n".join(map(json.dumps, RECORDS)),
    "list.json": json.dumps(RECORDS),
    "a.csv": table(),
    "excel.csv": "\ufeff" + table(delimiter=";") + ";;\r\n",
    "quoted.csv": "\n" + table(quoting=csv.QUOTE_ALL),
    "a.tsv": table(delimiter="\t").replace(";\t", " "),
}


@pytest.mark.parametrize("name", FILES)
def test_a_field_reads_the_same_in_every_format(tmp_path, name):
    path, content = tmp_path / name, FILES[name].encode()
    path.write_bytes(gzip.compress(content) if name.endswith("gz") else content)
    assert lines_of(path, field="body") == BODIES
    assert lines_of(path, field="*") == [["tea"], *BODIES[:2], ["ice"], ["café"], BODIES[2]]
    for field in None, "text":
        with pytest.raises(ValueError, match=f"{name}.*--field.*'id', 'title', 'body'"):
            lines_of(path, field=field)


def test_json_may_nest_its_text_or_lack_it(monkeypatch):
    records = [{"a": {"b": "one"}}, {}, {"a": {"b": None}}, {"a": [{"b": ["two", 3]}, {"b": "x"}]}]
    piped = "\n".join(map(json.dumps, records)).encode()
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(piped)))
    assert lines_of("-", field="a.b") == [["one"], ["two", "3"], ["x"]]


def test_a_field_may_be_a_whole_book(tmp_path):
    (tmp_path / "a.csv").write_text("text\n" + "word " * 40_000)
    assert lines_of(tmp_path / "a.csv", field="text") == [["word"] * 40_000]


def test_a_tsv_need_not_quote_its_quotes(tmp_path):
    (tmp_path / "a.tsv").write_text('id\ttext\n1\t"Go," she said\n2\ta 5" nail\n')
    assert lines_of(tmp_path / "a.tsv", field="text") == [["go", "she", "said"], ["a", "5", "nail"]]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", '{"text": "a"}\n{"text": "b', "line 2"),
        ("a.json", '[\n {"text": "a"}\n]', "line 1.*one whole record on each line"),
        ("a.csv", "id,text\n1,a\n2,b, c\n", "line 3: 3 fields"),
        ("a.csv", 'id,text\n1,"a\n2,b\n', "line 3"),
        ("a.tsv", 'id\ttext\n1\t"a\n2\tb\n', "line 3.*quote"),
    ],
)
def test_a_broken_record_is_refused_by_its_line(tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    with pytest.raises(ValueError, match=f"{name}, {message}"):
        lines_of(tmp_path / name, field="text")
