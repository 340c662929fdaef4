"""What each preset stands for. Both are settings of one pipeline."""

from dataclasses import dataclass

from microexpr.core.options import Alignment, Options, Preset


@dataclass(frozen=True)
class Method:
    """The choices in which the default departs from the papers."""

    alignment: Alignment
    texture_flow: bool  # Hampel-weighted flow on the texture, over the whole picture
    relay: bool  # frame-to-frame flow where the skin no longer looks like the reference
    subtract_nose_base: bool  # from the CLM landmarks, in place of the head-motion fit
    lbp_follows_landmarks: bool
    settle: bool  # errors that the quiet frames reveal are taken out of curves and MDMO
    smooth: bool  # the curves, over time
    mdmo_skips_blinks: bool

    @classmethod
    def of(cls, options: Options) -> "Method":
        """The preset's choices, with the caller's alignment if there is one."""
        paper = options.preset is Preset.PAPER
        return cls(
            alignment=options.alignment or (Alignment.FLOW_DOMAIN if paper else Alignment.RIGID),
            texture_flow=paper,
            relay=not paper,
            subtract_nose_base=paper,
            lbp_follows_landmarks=paper,
            settle=not paper,
            smooth=not paper,
            mdmo_skips_blinks=not paper,
        )
