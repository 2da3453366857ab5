"""What Review shows when there is nothing, or nothing more, to grade."""

from functools import partial

from ...app.review.queue import Queue
from ...app.review.route import Route
from ..controls import button
from ..desk import Desk
from ..messages import EmptyState


class Finished(EmptyState):
    def __init__(self, desk: Desk) -> None:
        text, onward = ("Send back my work", "team") if desk.pack_owner else ("See the results", "results")
        self._results = button(text, partial(desk.workspace_requested.emit, onward), role="primary")
        self._import = button("Import…", desk.import_requested.emit, role="primary")
        self._rest = button("Grade my other items", partial(desk.review, Queue()))
        items = button("Go to Items", partial(desk.workspace_requested.emit, "items"))
        super().__init__("check-circle", "", "", self._results, self._import, self._rest, items)

    def show_route(self, route: Route | None) -> None:
        total = len(route.item_ids) if route else 0
        is_part = route is None or route.queue != Queue()
        if total:
            title = "This item is graded" if total == 1 else f"All {total:,} items are graded"
            self.say(title, "Every answer is saved. Alt+← goes back to the last item, and Ctrl+Z undoes.")
        else:
            self.say("Nothing to grade", "Import an agent's run, or ask the lead for an assignment.")
        self._results.setVisible(total > 0)
        self._import.setVisible(total == 0)
        self._rest.setVisible(is_part)
