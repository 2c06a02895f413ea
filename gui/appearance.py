"""Applies the language and the theme that the user chose, or else those of the PC."""

from functools import cache
from importlib.resources import files

from PySide6.QtCore import QLibraryInfo, QLocale, Qt, QTranslator
from PySide6.QtGui import QFontDatabase, QGuiApplication

from engine.domain.language import current_language, set_language
from engine.runtime.home import Preferences
from gui.theme import apply_theme


def apply_preferences(preferences: Preferences) -> None:
    pc_is_chinese = QLocale.system().language() == QLocale.Language.Chinese
    set_language(preferences.language or ("zh_CN" if pc_is_chinese else "en"))
    pc_is_dark = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
    apply_theme(dark=pc_is_dark if preferences.dark is None else preferences.dark)
    _translate_standard_dialogs()
    _add_chinese_font()


@cache
def _add_chinese_font() -> None:
    """Add a fallback font for a PC that has none, since tags may have Chinese names in either language."""
    QFontDatabase.addApplicationFont(str(files("resources") / "fonts" / "wqy-microhei.ttc"))


def _translate_standard_dialogs() -> None:
    application = QGuiApplication.instance()
    assert application is not None
    translator = application.findChild(QTranslator) or QTranslator(application)
    application.removeTranslator(translator)
    if translator.load(f"qtbase_{current_language()}", QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath)):
        application.installTranslator(translator)
