"""The guide, which needs no network."""

from pathlib import Path

from PyQt6.QtCore import QSignalBlocker, Qt, QUrl
from PyQt6.QtGui import QDesktopServices, QImage, QKeySequence, QShortcut, QTextCursor, QTextDocument
from PyQt6.QtWidgets import QLineEdit, QListWidget, QTextBrowser, QWidget

from ...models.guide import as_html, pages
from ..kit.builders import GAP, column, container, icon_button, label, row, scaled_font
from ..kit.sheet import Sheet
from ..kit.theme import colours

StandardKey = QKeySequence.StandardKey
_STYLE = """
p, li {{ line-height: 125% }}
p.picture {{ line-height: 100% }}
h2, h3 {{ margin-top: 20px }}
a {{ color: {link}; text-decoration: none }}
pre {{ background: {window}; white-space: pre-wrap }}
table {{ border-collapse: collapse; margin: 8px 0 }}
td, th {{ border: 1px solid {line}; padding: 5px; text-align: left }}
th {{ background: {window} }}
img {{ max-width: 100% }}
"""


class Page(QTextBrowser):
    """Shows a page of Markdown, and follows its links. Those to the web go to the user's browser."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Page")
        self.setOpenLinks(False)
        self.anchorClicked.connect(self.follow)
        self.setFont(scaled_font(self, 1.1))
        if document := self.document():
            document.setDocumentMargin(GAP)
            document.setDefaultStyleSheet(_STYLE.format_map(colours()._asdict()))

    def follow(self, link: QUrl) -> None:
        url = self.source().resolved(link)
        if not url.isLocalFile():
            QDesktopServices.openUrl(url)
        elif (path := Path(url.toLocalFile())).suffix == ".md" and path.exists():
            self.setSource(url, QTextDocument.ResourceType.HtmlResource)

    def loadResource(self, type: int, name: QUrl) -> object:  # noqa: N802
        path = Path(self.source().resolved(name).toLocalFile())
        if path.suffix == ".md":
            return as_html(path)
        image, ratio = QImage(str(path)), self.devicePixelRatioF()
        if not image.isNull():  # Qt itself would make it smaller by leaving pixels out
            width = min(image.width(), self.width() - 3 * GAP)
            image = image.scaledToWidth(round(width * ratio), Qt.TransformationMode.SmoothTransformation)
            image.setDevicePixelRatio(ratio)
        return image

    def search(self, text: str, *, backwards: bool = False, again: bool = True) -> bool:
        """Select the next place with this text, going round the end. Without `again` it may be this one."""
        before = cursor = self.textCursor()
        if not again:
            cursor.setPosition(cursor.selectionStart())
            self.setTextCursor(cursor)
        flags = QTextDocument.FindFlag.FindBackward if backwards else QTextDocument.FindFlag(0)
        if not text or self.find(text, flags):
            return True
        self.moveCursor(QTextCursor.MoveOperation.End if backwards else QTextCursor.MoveOperation.Start)
        if not (found := self.find(text, flags)):
            self.setTextCursor(before)
        return found


class Guide(Sheet):
    """The list of pages, beside one of them and a search in it."""

    def __init__(self, parent: QWidget) -> None:
        self._pages = pages()
        self.page = page = Page()
        self._list = QListWidget()
        self._list.setAccessibleName("Pages")
        self._list.addItems(self._pages.values())
        self._list.setWordWrap(True)
        self._list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._list.setFixedWidth(28 * parent.fontMetrics().horizontalAdvance("0"))
        self._field = field = QLineEdit()
        field.setAccessibleName("Find in this page")
        field.setPlaceholderText("Find in this page")
        self._not_found = label(role="muted")
        back = icon_button("arrow-left", "Back", page.backward)
        forward = icon_button("arrow-right", "Forward", page.forward)
        bar = row(
            back,
            forward,
            field,
            self._not_found,
            icon_button("chevron-up", "Find the previous", lambda: self._search(backwards=True)),
            icon_button("chevron-down", "Find the next", self._search),
        )
        super().__init__(parent, "Guide", container(row(self._list, column(bar, page))), size=(135, 48))

        for button, available in (back, page.backwardAvailable), (forward, page.forwardAvailable):
            button.setEnabled(False)
            available.connect(button.setEnabled)
        field.textChanged.connect(lambda: self._search(again=False))
        field.returnPressed.connect(self._search)
        QShortcut(StandardKey.Find, self).activated.connect(field.setFocus)
        page.sourceChanged.connect(self._select_in_list)
        self._list.currentRowChanged.connect(self._show_page)
        self.show()  # so that the page has its width, which its pictures are made for
        self._list.setCurrentRow(0)
        page.setFocus()

    def _show_page(self, index: int) -> None:
        self.page.follow(QUrl.fromLocalFile(str([*self._pages][index])))

    def _select_in_list(self, url: QUrl) -> None:
        path = Path(url.toLocalFile())
        with QSignalBlocker(self._list):
            self._list.setCurrentRow([*self._pages].index(path) if path in self._pages else -1)

    def _search(self, *, backwards: bool = False, again: bool = True) -> None:
        found = self.page.search(self._field.text(), backwards=backwards, again=again)
        self._not_found.setText("" if found else "Not found")
