"""A workspace whose tabs are `TabPage`s."""

from collections.abc import Mapping, Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu, QStackedWidget, QTabBar, QWidget

from .actions import KeyAction
from .controls import STRETCH, button, clear, column, row
from .desk import Desk
from .key_button import KeyButton, Look
from .tab_page import TabPage
from .top_bar import top_bar
from .workspace import Workspace

_BUTTONS = 3


class TabbedWorkspace(Workspace):
    """The digits choose a tab, and the top bar offers the actions of the one that is shown."""

    def __init__(self, desk: Desk, title: str, pages: Mapping[str, TabPage]) -> None:
        super().__init__(desk)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self._title, self.pages = title, pages
        self.tabs, self._stack, self._buttons = QTabBar(expanding=False), QStackedWidget(), row()
        self.tabs.setAccessibleName(f"{title} pages")
        for name, page in pages.items():
            self.tabs.addTab(name)
            self._stack.addWidget(page)
            page.actions_changed.connect(self._enable_buttons)
            page.page_requested.connect(self.show_page)
        self.setLayout(column(top_bar(title, self.tabs, STRETCH, self._buttons), self._stack, gap=0))
        self.tabs.currentChanged.connect(self._turn_page)
        self._show_buttons()

    @property
    def page(self) -> TabPage:
        return list(self.pages.values())[self.tabs.currentIndex()]

    def show_page(self, name: str) -> None:
        self.tabs.setCurrentIndex(list(self.pages).index(name))

    def action_list(self) -> Sequence[KeyAction]:
        tabs = (
            KeyAction(
                f"{self._title}.{name}".lower().replace(" ", "_"),
                f"{self._title}: {name}",
                partial(self.show_page, name),
                str(n),
            )
            for n, name in enumerate(self.pages, 1)
        )
        return [*self.page.action_list(), *(tabs if len(self.pages) > 1 else ())]

    def refresh(self) -> None:
        self.page.refresh()

    def unsaved(self) -> str | None:
        return next(filter(None, (page.unsaved() for page in self.pages.values())), None)

    def _turn_page(self) -> None:
        if not self.tabs.hasFocus():
            self.setFocus()  # or it would leave with the page that is hidden, and land on the rail
        self._stack.setCurrentWidget(self.page)
        self._show_buttons()
        self.refresh()

    def _show_buttons(self) -> None:
        clear(self._buttons)
        self._made: list[QWidget] = []
        actions = self.page.action_list()
        for place, action in enumerate(actions[:_BUTTONS]):
            look: Look = "plain" if place else "primary"
            self._made.append(KeyButton.of(self.desk.keymap, action, action.title, look=look))
            self._buttons.addWidget(self._made[-1])
        self._enable_buttons()
        if rest := actions[_BUTTONS:]:
            more = button("More", icon_name="caret-down")
            more.setFixedHeight(self._made[0].sizeHint().height())
            more.setMenu(menu := QMenu(more))
            for action in rest:
                menu.addAction(f"{action.title}\t{self.desk.keymap.hint(action)}", action.run)
            self._buttons.addWidget(more)

    def _enable_buttons(self) -> None:
        for made, action in zip(self._made, self.page.action_list(), strict=False):
            made.setEnabled(bool(action.when()))
