"""Why a forecast is what it is."""

from engine.explanation.waterfall import Waterfall, waterfall
from engine.explanation.wording import caveat, main_reason

__all__ = ["Waterfall", "caveat", "main_reason", "waterfall"]
