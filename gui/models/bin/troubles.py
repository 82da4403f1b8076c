"""Which of a plan's troubles are large enough to need a look."""

from stabilizer.preview import ClipFigures, SpanKind

# The share from which each does. Most good clips have some of the milder ones.
NOTABLE_SHARES = {
    SpanKind.LOST: 0.0,
    SpanKind.SCENE_LOST: 0.0,
    SpanKind.UNTRACKED: 0.05,
    SpanKind.UNLEVELLED: 0.1,
    SpanKind.UNSURE: 0.25,
    SpanKind.REDUCED: 0.25,
    SpanKind.CROP_LIMITED: 0.4,
}


def trouble_shares(figures: ClipFigures) -> dict[SpanKind, float]:
    """The share of the clip that each trouble takes or, for the zoom limit, that of the shake that is left.

    Half of all clips meet that limit, and always in brief touches, whose length says little of the result.
    """
    shares = {kind: figures.span_shares[kind] for kind in NOTABLE_SHARES if kind in figures.span_shares}
    return shares | (
        {SpanKind.CROP_LIMITED: 1 - figures.shake_removed} if SpanKind.CROP_LIMITED in shares else {}
    )


def notable_troubles(figures: ClipFigures) -> dict[SpanKind, str]:
    """Those that need a look, each in a few words."""
    shares = trouble_shares(figures).items()
    return {kind: _describe(kind, share) for kind, share in shares if share > NOTABLE_SHARES[kind]}


def _describe(kind: SpanKind, share: float) -> str:
    if kind == SpanKind.CROP_LIMITED:
        return f"{kind}, with {share:.0%} of the shake left"
    return f"{kind} in {max(share, 0.01):.0%} of the clip"
