"""What the user is told when something fails."""

import logging

from engine.domain.errors import ClearwellError
from engine.domain.language import tr
from engine.runtime.home import log_file


def describe_failure(failure: BaseException) -> str:
    """Anything unexpected is also written to the log."""
    if isinstance(failure, ClearwellError):
        return str(failure)
    logging.getLogger(__name__).error("Unexpected error", exc_info=failure)
    return tr("Something went wrong. Nothing that was saved is lost. The details are in {file}.", file=log_file())
