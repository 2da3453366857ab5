"""Adding a judge, or changing one."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QGridLayout, QLayout, QLineEdit, QWidget

from ...app.judging import judges, preview
from ...app.judging.judges import Judge
from ...app.runs import access
from ...judge.errors import ProofdeskError
from ...judge.models.providers import PROVIDERS, provider_named
from ...judge.models.providers.base import Service
from ...judge.models.settings import Endpoint, JudgeSettings, RunSettings
from ...judge.wording import counted
from ..bridge import Latest
from ..controls import STRETCH, button, column, frame, label, row, scrolling
from ..desk import Desk
from ..fold import Fold
from ..messages import Banner
from ..theme.tokens import GRID
from .fields import CONNECTION, KEY_VARIABLE, PACE, REQUEST, Field, Input, titled

_DEFAULTS = {
    **JudgeSettings(provider="openai", model="?", base_url="").model_dump(),
    **RunSettings().model_dump(),
}
_DEFAULTS |= {"model": ""}
_NEW = ""


class SettingsPage(QWidget):
    saved = Signal(str)
    cancelled = Signal()

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk = desk
        self._judge: Judge | None = None
        self._shown: str | None = None
        """The name of the judge in the form, or `_NEW`."""
        self._probe = Latest(desk.bridge, self, slow=True)
        self._services = {
            each.title: (name, each) for name in PROVIDERS for each in provider_named(name).services
        }
        provider = Field(
            "provider", "Provider", choices={title: name for title, (name, _) in self._services.items()}
        )
        self._inputs = {
            spec.name: Input(spec) for spec in (provider, *CONNECTION, KEY_VARIABLE, *PACE, *REQUEST)
        }
        self._name = QLineEdit(placeholderText="The model's")
        self._key = QLineEdit(echoMode=QLineEdit.EchoMode.Password, placeholderText="Kept in your keyring")
        self._banner = Banner()
        self._title, self._cancel = label(role="title", wrap=True), button("Cancel", self._give_up)
        self._lay_out([*self._widgets((provider, *CONNECTION)), titled("Key", self._key)])
        self._folds[0].toggled.connect(self._follow_choices)
        self._combo("provider").currentIndexChanged.connect(self._provider_chosen)
        self._drafts = (
            desk.edits.track("Judges › Settings", dict[str, dict[str, str]], self._without_keys) or {}
        )
        """What was typed for the judges that are not in the form, by judge and setting."""

    @property
    def edited(self) -> bool:
        return bool(self._unsaved_edits())

    @property
    def has_new_judge(self) -> bool:
        return _NEW in self._unsaved_edits()

    def show_judge(self, judge: Judge | None) -> None:
        """None for a new one. Each judge's edits stay until they are saved or cancelled."""
        if judge and judge == self._judge:
            return
        self._drafts = self._unsaved_edits()
        self._judge, self._shown = judge, judge.name if judge else _NEW
        self._probe.drop()
        self._banner.hide()
        self._combo("model").clear()
        fields = judge.fields if judge else _DEFAULTS
        self._inputs["provider"].load_text(self._title_of(fields["provider"], fields["base_url"]))
        for name in self._inputs.keys() - {"provider"}:
            self._inputs[name].load(fields[name])
        self._key.clear()
        draft = dict(self._drafts.pop(self._shown, {}))
        self._name.setText(draft.pop("name", self._shown))
        for name, text in draft.items():
            self._inputs[name].enter(text)
        self._name.setEnabled(judge is None)
        self._title.setText(judge.rater.name if judge else "Add a judge")
        self._follow_choices()
        if judge is None:
            self._combo("provider").setFocus()

    def save(self) -> None:
        if (changes := self._changes()) is None:
            return
        store, key, is_new = self._desk.store, self._key.text().strip(), not self._judge
        name = self._name.text().strip() or self._inputs["model"].text.rpartition("/")[2].replace("@", "-")

        def work() -> tuple[Judge, bool]:
            if is_new and name in self._desk.project.judges():
                raise ProofdeskError(
                    f"There already is a judge called “{name}”. Give this one a name, under Name and address."
                )
            judge = judges.configure(store, name, changes)
            return judge, not key or access.save_key(judge.settings, key)

        def done(result: tuple[Judge, bool]) -> None:
            judge, key_is_kept = result
            if key:
                self._desk.keys[judge.settings.origin] = key
            self._show_afresh(judge)
            no_keyring = (
                "" if key_is_kept else " There is no keyring, so the key lasts until the project closes."
            )
            self._desk.told.emit(f"Saved as {judge.rater.name}.{no_keyring}")
            self.saved.emit(judge.name)

        self._desk.bridge.wait_for(work, done, self._complain, owner=self)

    def _show_afresh(self, judge: Judge | None) -> None:
        self._judge = self._shown = None
        self.show_judge(judge)

    def _give_up(self) -> None:
        self._show_afresh(self._judge)
        self.cancelled.emit()

    def _unsaved_edits(self) -> dict[str, dict[str, str]]:
        typed = {name: each.text for name, each in self._inputs.items() if each.edited}
        if self._name.text() != self._shown:
            typed["name"] = self._name.text()
        return self._drafts | ({self._shown: typed} if typed and self._shown is not None else {})

    def _without_keys(self) -> dict[str, dict[str, str]]:
        return {
            judge: {name: "" if _may_hold_key(name, text) else text for name, text in typed.items()}
            for judge, typed in self._unsaved_edits().items()
        }

    def _lay_out(self, connection: Sequence[QWidget]) -> None:
        names = [titled("Name", self._name), self._inputs["key_env"].widget]
        pace, request = self._widgets(PACE), self._widgets(REQUEST)
        self._folds = (
            Fold("Name and address", _form(names, 2, "The judge appears in Results under its name.")),
            Fold("Price and pace", _form(pace, 2, "Prices give a run its cost and its cap.")),
            Fold("Request", _form(request, 2, "A change here, or of model, makes a new version.")),
        )
        test = button("Test connection", self._test, icon_name="lightning")
        parts = (
            self._title,
            _form(connection, 1, "The key is tied to this host, and never enters the project."),
            self._banner,
            row(test, STRETCH, self._cancel, button("Save", self.save, role="primary")),
            frame("rule"),
            column(*self._folds, gap=0),
        )
        card = frame("card", column(*parts, gap=2 * GRID, margin=3 * GRID))
        card.setFixedWidth(76 * GRID)
        self.setLayout(column(scrolling(column(row(STRETCH, card, STRETCH), STRETCH, margin=2 * GRID))))

    def _test(self) -> None:
        if (changes := self._changes()) is None:
            return
        store, name, key = self._desk.store, self._judge.name if self._judge else "", self._key.text().strip()
        model, keys = self._inputs["model"].text, dict(self._desk.keys)

        def work() -> tuple[list[str], str]:
            settings, run_settings, approved = judges.propose(store, name, {**changes, "model": model or "?"})
            if not approved:
                raise ProofdeskError(
                    "This address came with the project. Allow it under Run, or enter your own."
                )
            return preview.check_connection(settings, run_settings, key or keys.get(settings.origin))

        self._banner.say("Connecting…")
        self._probe.read(work, lambda found: self._connected(*found), self._complain)

    def _connected(self, models: list[str], warning: str) -> None:
        combo, chosen = self._combo("model"), self._inputs["model"].text
        combo.clear()
        combo.addItems(models)
        combo.setCurrentText(chosen or (models[0] if len(models) == 1 else ""))
        listed = f"Connected. The server lists {counted(len(models), 'model')}."
        self._banner.say(*((f"{listed} {warning}", "warning") if chosen and warning else (listed, "info")))

    def _changes(self) -> dict[str, Any] | None:
        wanted = {name for name, each in self._inputs.items() if each.edited or not self._judge}
        if "provider" in wanted:
            wanted.add("base_url")
        try:
            if not (self._inputs["base_url"].text or self._service.address):
                raise ProofdeskError("Address: give the server's, such as http://127.0.0.1:11434/v1")
            defaults = _DEFAULTS | {"base_url": self._service.address}
            return {name: self._inputs[name].value(defaults[name]) for name in wanted}
        except ProofdeskError as error:
            self._complain(str(error))
            return None

    def _complain(self, text: str) -> None:
        """Settings are called by their titles on this page, and those at fault are unfolded."""
        lines = [line.partition(": ") for line in text.splitlines()]
        titles = {name: each.spec.title for name, each in self._inputs.items()}
        named = {name for name, _, _ in lines}
        faulty = [each.widget for name, each in self._inputs.items() if named & {name, titles[name]}]
        for fold in self._folds:
            fold.set_open(fold.is_open or any(map(fold.isAncestorOf, faulty)))
        self._banner.error("\n".join(titles.get(name, name) + colon + rest for name, colon, rest in lines))

    @property
    def _service(self) -> Service:
        return self._services[self._inputs["provider"].text][1]

    def _title_of(self, provider: str, address: str) -> str:
        """Of the provider's service at that address, or else of its last, which is the most general."""
        services = provider_named(provider).services
        return next((each for each in services if each.address == address), services[-1]).title

    def _provider_chosen(self) -> None:
        self._inputs["base_url"].enter(self._service.address)
        self._follow_choices()

    def _follow_choices(self) -> None:
        is_unfolded, address = self._folds[0].is_open, self._inputs["base_url"]
        address.widget.setVisible(is_unfolded or not address.text or address.text != self._service.address)

    def _widgets(self, specs: Sequence[Field]) -> list[QWidget]:
        return [self._inputs[spec.name].widget for spec in specs]

    def _combo(self, name: str) -> QComboBox:
        control = self._inputs[name].control
        assert isinstance(control, QComboBox)
        return control


def _may_hold_key(name: str, text: str) -> bool:
    """People put keys into these two settings, which saving would refuse."""
    try:
        if name == "base_url":
            Endpoint.parse({"provider": "openai", "model": "?", name: text})
        elif name == "key_env":
            RunSettings.parse({name: text})
    except ProofdeskError:
        return True
    return False


def _form(inputs: Sequence[QWidget], columns: int, note: str) -> QLayout:
    grid = QGridLayout()
    grid.setSpacing(GRID + GRID // 2)
    for place, widget in enumerate(inputs):
        grid.addWidget(widget, *divmod(place, columns))
        grid.setColumnStretch(place % columns, 1)
    return column(grid, label(note, "small", wrap=True), GRID // 2)
