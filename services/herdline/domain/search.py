"""Finding a name by part of it, as people type it."""

import polars as pl

from herdline.domain.ids import unpadded


def folded(text: pl.Expr) -> pl.Expr:
    """Without letter case, accents, spaces or separators: Zoé is zoe, and `982 000123` is 982000123."""
    return text.str.normalize("NFKD").str.replace_all(r"[\p{M} .,_/-]", "").str.to_lowercase()


def holds(folded_text: pl.Expr, typed: str) -> pl.Expr:
    """Whether a `folded` text holds what was typed."""
    part = unpadded(pl.select(folded(pl.lit(typed.strip()))).item())
    return folded_text.str.contains(part or typed, literal=True)
