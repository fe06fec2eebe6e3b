"""A study that takes no time, and ways to compare its folders."""

from pathlib import Path

import polars as pl

STUDY = {
    "problems": ["psb2/gcd", "sums.csv"],
    "runs": 3,
    "seed": 5,
    "settings": {"generations": 4, "population": 30, "simplify": False, "metrics": ["error_diversity"]},
    "treatments": {"lexicase": {"selection": "lexicase"}, "tournament": {"selection": "tournament"}},
}


def write_examples(folder):
    rows = "".join(f"{a},{b},{a + b}\n" for a in range(-2, 3) for b in (1, 4, 9))
    (folder / "sums.csv").write_text(f"a,b,output\n{rows}")


def stored_files(out, pattern="runs/*/*.jsonl.gz"):
    return {path: path.read_bytes() for path in Path(out).glob(pattern) if path.is_file()}


def timeless(out):
    runs, generations = (pl.read_parquet(Path(out) / f"{name}.parquet") for name in ("runs", "generations"))
    populations = {path.name: content for path, content in stored_files(out, "populations/*.gz").items()}
    return runs.drop("seconds").to_dicts(), generations.to_dicts(), populations
