from PySide6.QtCore import Qt

from gui.widgets.check_list import CheckList


def test_each_change_of_the_ticks_is_announced_once_and_filling_the_list_is_not(qtbot):
    sites, announced = CheckList(str.title), []
    qtbot.addWidget(sites)
    sites.ticks_changed.connect(lambda: announced.append(sites.ticked))
    sites.set_values(["north", "south", "east"], ticked=["south"])
    assert (sites.item(0).text(), sites.ticked) == ("North", ["south"])

    sites.item(0).setCheckState(Qt.CheckState.Checked)
    sites.tick_only([])
    assert announced == [["north", "south"], []]
