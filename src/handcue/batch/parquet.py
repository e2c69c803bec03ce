"""Results as Arrow tables and Parquet files. The columns are the keys of the JSON Lines."""

from pathlib import Path

import pyarrow as pa
from pyarrow import json, parquet

_HAND = pa.struct(
    {
        "id": pa.int64(),
        "box": pa.list_(pa.int64()),
        "gesture": pa.string(),
        "score": pa.float64(),
        "landmarks": pa.list_(pa.list_(pa.float64())),
        "handedness": pa.string(),
        "fingers": pa.list_(pa.string()),
    }
)
FRAMES = pa.schema({"source": pa.string(), "frame": pa.int64(), "time": pa.float64(), "hands": pa.list_(_HAND)})
EVENTS = pa.schema(
    {
        **dict.fromkeys(("source", "kind", "phase", "gesture"), pa.string()),
        "hands": pa.list_(pa.int64()),
        **dict.fromkeys(("start", "end", "score"), pa.float64()),
    }
)


def from_json_lines(lines: Path, target: Path, events: bool) -> None:
    schema = EVENTS if events else FRAMES
    with parquet.ParquetWriter(target, schema) as writer:
        if lines.stat().st_size:
            for batch in json.open_json(lines, parse_options=json.ParseOptions(explicit_schema=schema)):
                writer.write_batch(batch)
