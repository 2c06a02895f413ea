import pytest
from PySide6.QtWidgets import QLabel, QPushButton

from engine.domain.errors import CancelledError, ClearwellError
from gui.widgets.result_pane import ResultPane


@pytest.fixture
def content():
    return QLabel()


@pytest.fixture
def pane(session, qtbot, content):
    def retry():
        pane.calculate("", lambda _: "second try", content.setText)

    pane = ResultPane(session, content, retry)
    qtbot.addWidget(pane)
    pane.show()
    return pane


def failing_with(error):
    def work(_):
        raise error

    return work


@pytest.mark.parametrize(
    ("error", "advice"),
    [(ClearwellError("Too little history."), "Too little history."), (CancelledError(), "Stopped before it was done.")],
)
def test_a_refused_or_cancelled_calculation_can_be_tried_again(pane, content, session, settle, error, advice):
    pane.calculate("", failing_with(error), content.setText)
    settle(session)
    retry = pane.findChild(QPushButton)
    assert (pane.advice.text(), retry.isVisible()) == (advice, True)

    retry.click()
    settle(session)
    assert (content.text(), content.isVisible()) == ("second try", True)


def test_a_result_stays_in_view_when_its_update_is_cancelled(pane, content, session, settle):
    for work in (lambda _: "first", failing_with(CancelledError())):
        pane.calculate("", work, content.setText)
        settle(session)
    assert (content.text(), content.isVisible()) == ("first", True)


def test_an_abandoned_result_never_lands(pane, content, session, settle):
    pane.calculate("", lambda _: "stale", content.setText)
    pane.abandon()
    settle(session)
    assert (content.text(), pane.has_content, pane.calculating) == ("", False, False)
