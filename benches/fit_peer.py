"""The regression as a statistician would script it: python fit_peer.py STORE. It prints the estimate and its error."""

import sys

import polars as pl
import pyfixest as pf  # type: ignore[import-not-found,import-untyped,unused-ignore]

ratings = pl.read_parquet(f"{sys.argv[1]}/ratings.parquet", columns=["rater", "target", "item", "score", "length"])
ratings = ratings.with_columns(own=(pl.col("rater") == pl.col("target")).cast(pl.Float64))
fit = pf.feols("score ~ own + log(length) | rater + item", ratings, vcov={"CRV1": "item"})
print(fit.coef()["own"], fit.se()["own"])
