"""Team: people, the inbox and pairs. In a pack, the person's own work, and the replies to it."""

from PySide6.QtGui import QDragEnterEvent, QDropEvent

from ..desk import Desk
from ..tab_page import TabPage
from ..tabbed import TabbedWorkspace
from .inbox_page import InboxPage
from .own_page import OwnPage
from .pairwise.page import PairsPage
from .people_page import PeoplePage


class TeamWorkspace(TabbedWorkspace):
    def __init__(self, desk: Desk) -> None:
        first = OwnPage(desk) if desk.pack_owner else PeoplePage(desk)
        pages: dict[str, TabPage] = {"Progress" if desk.pack_owner else "People": first}
        pages["Replies" if desk.pack_owner else "Inbox"] = InboxPage(desk)
        if not desk.pack_owner:
            pages["Pairs"] = PairsPage(desk)
        super().__init__(desk, "My work" if desk.pack_owner else "Team", pages)
        self.exchange = first.exchange
        self.setAcceptDrops(True)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        urls = event.mimeData().urls()
        event.setAccepted(bool(urls) and all(url.toLocalFile().endswith(".proofdesk") for url in urls))

    def dropEvent(self, event: QDropEvent) -> None:
        self.tabs.setCurrentIndex(0)
        self.exchange.merge([url.toLocalFile() for url in event.mimeData().urls()])
