"""ARFF and Parquet: formats that declare the names and types of their columns."""

import io
import re
from collections.abc import Iterator

from kernelproof.errors import InputError
from kernelproof.files.sheet import Row, Sheet
from kernelproof.files.source import Source, require_few_bytes

_ATTRIBUTE = re.compile(r"""(?i)(@attribute)\s*('.*?'|".*?"|[^\s{]+)\s*(\{.*\}|[a-z]+).*""")
_QUOTED = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\""""
# The library knows no dates, and would cut off the decimals that Weka allows in an integer.
_KINDS = {"date": "string", "integer": "numeric"}


def is_arff(source: Source) -> bool:
    lines = (line for line in map(str.lstrip, source.opening) if line and line[0] != "%")
    return next(lines, "")[:9].lower() == "@relation"


def arff_rows(sheet: Sheet) -> Iterator[Row]:
    import arff

    number = 0

    def lines() -> Iterator[str]:
        nonlocal number
        for number, line in sheet.source.lines():
            if (line := line.strip())[:1] in ("", "%"):
                sheet.source.skipped[number] = "comments" if line else "blank"
            elif line[0] != "@":
                yield _with_commas(line)
            elif found := _ATTRIBUTE.fullmatch(line):
                yield f"{found[1]} {found[2]} {_KINDS.get(found[3].lower(), found[3])}"
            else:
                yield "@relation data" if line.lower().startswith("@relation") else line

    try:
        content = arff.load(lines(), return_type=arff.DENSE_GEN)
        names, kinds = zip(*content["attributes"], strict=True)
        sheet.declared = {
            i: () if k == "STRING" else k
            for i, k in enumerate(kinds)
            if k not in ("NUMERIC", "REAL")
        }
        yield Row(number, list(names))
        for values in content["data"]:
            texts = (repr(v).removesuffix(".0") if type(v) is float else v or "" for v in values)
            yield Row(number, list(texts))
    except InputError:
        raise
    except (arff.ArffException, ValueError) as error:
        cause = re.sub(r",? (at|in) line %d", "", getattr(error, "message", None) or str(error))
        cause = cause[:200].replace("%%", "%")
        raise InputError(f"line {number}: this is not valid ARFF: {cause}") from None


def _with_commas(line: str) -> str:
    """Weka allows a comment after a row, and spaces between its values. The library does not."""
    if re.search(r"[\s%]", line):
        line = re.sub(f"({_QUOTED})|\\s*%.*", r"\1", line)
        if line[0] != "{":
            line = re.sub(rf"({_QUOTED})|\s*,\s*|\s+", lambda found: found[1] or ",", line)
    return line.removesuffix(",")


def parquet_rows(sheet: Sheet) -> Iterator[Row]:
    """The names count as line 1, as they would in a spreadsheet."""
    try:
        import pyarrow
        from pyarrow import parquet
    except ImportError:
        raise InputError('Parquet needs an extra: pip install "kernelproof[parquet]"') from None
    try:
        file = parquet.ParquetFile(io.BytesIO(b"".join(sheet.source.chunks())))
        groups = map(file.metadata.row_group, range(file.num_row_groups))
        require_few_bytes(sum(group.total_byte_size for group in groups))
        # pandas stores an index last, and under this name if it has none.
        indexes = (file.schema_arrow.pandas_metadata or {}).get("index_columns", ())
        fields = sorted(file.schema_arrow, key=lambda field: field.name not in indexes)
        sheet.declared = {
            i: () for i, f in enumerate(fields) if pyarrow.types.is_dictionary(f.type)
        }
        yield Row(number := 1, [f.name.replace("__index_level_0__", "") for f in fields])
        for batch in file.iter_batches(batch_size=2**12):
            columns = (batch[field.name].cast("string").fill_null("") for field in fields)
            for cells in zip(*(column.to_pylist() for column in columns), strict=True):
                yield Row(number := number + 1, list(map(str.strip, cells)))
    except (pyarrow.ArrowException, OSError, KeyError, ValueError) as error:
        raise InputError(f"this Parquet file cannot be read ({str(error)[:200]})") from None
