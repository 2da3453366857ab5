"""The only way in or out of a page: an interceptor that refuses, and a scheme handler that serves."""

from concurrent.futures import Future, ThreadPoolExecutor
from itertools import count
from urllib.parse import quote

import shiboken6
from PySide6.QtCore import QBuffer, QByteArray, QIODevice, QObject, Qt, QUrl, Signal
from PySide6.QtWebEngineCore import (
    QWebEngineProfile,
    QWebEngineUrlRequestInfo,
    QWebEngineUrlRequestInterceptor,
    QWebEngineUrlRequestJob,
    QWebEngineUrlSchemeHandler,
)

from ..judge.pages import Site
from .content import Backend, Request, Response, content_type, site_response
from .environment import SITE_SCHEME

BARRIER_PATH = "/.proofdesk-barrier"
# Files from a CDN are served below this path: the engine lets modules and fonts be redirected only to the
# page's own origin.
_CDN_PATH = "/.proofdesk-cdn/"
_KIND_HEADER = "x-proofdesk-kind"
_STATUS_HEADER = "x-proofdesk-status"
_Type = QWebEngineUrlRequestInfo.ResourceType
_KINDS = {
    _Type.ResourceTypeMainFrame: "text/html",
    _Type.ResourceTypeSubFrame: "text/html",
    _Type.ResourceTypeStylesheet: "text/css",
    _Type.ResourceTypeScript: "text/javascript",
    _Type.ResourceTypeXhr: "text/plain",
}


class Gateway(QWebEngineUrlSchemeHandler):
    """Serves one site at a time on one host. Files fetched from a CDN are those of the site named by URL."""

    blocked = Signal(str)
    missing = Signal(str)
    _answered = Signal(int, object)

    def __init__(self, profile: QWebEngineProfile) -> None:
        super().__init__(profile)
        self.requests = 0
        self._host = ""
        self._source: Site | Backend = Site("", {})
        self._cdn: dict[str, bytes] = {}
        self._tickets = count()
        self._waiting: dict[int, QWebEngineUrlRequestJob] = {}
        self._threads = ThreadPoolExecutor(6, "proofdesk-backend")
        self._answered.connect(self._deliver, Qt.ConnectionType.QueuedConnection)
        self._interceptor = _Interceptor(self)
        profile.setUrlRequestInterceptor(self._interceptor)
        profile.installUrlSchemeHandler(SITE_SCHEME.encode(), self)

    def serve(self, source: Site | Backend, host: str) -> QUrl:
        """Start serving `source`, and return the address of its first page."""
        self._source, self._host, self._cdn, self.requests = source, host, {}, 0
        if not isinstance(source, Site):
            source.restart()
            return self.address(source.entry)
        self._cdn = {_cdn_target(QUrl(name)): data for name, data in source.files.items() if "://" in name}
        # A router expects its home page at "/", and would find no route for "/index.html".
        return self.address("/" if source.entry == "index.html" else f"/{quote(source.entry)}")

    def address(self, target: str) -> QUrl:
        return QUrl(f"{SITE_SCHEME}://{self._host}{target}")

    def own(self, url: QUrl) -> QUrl | None:
        """`url` as the page's own address, or None if it points anywhere else."""
        if url.scheme() == SITE_SCHEME and url.host() == self._host:
            return url
        if not isinstance(self._source, Site):
            origin = QUrl(self._source.origin)
            if (url.scheme(), url.authority()) == (origin.scheme(), origin.authority()):
                return self.address(request_target(url))
        return None

    def admit(self, info: QWebEngineUrlRequestInfo) -> None:
        url = info.requestUrl()
        if url.scheme() in ("data", "blob", "about"):
            return
        destination = self.own(url) or self._stored(url)
        if destination is None:
            info.block(True)
            if info.resourceType() != _Type.ResourceTypeFavicon:
                self.blocked.emit(public_address(url))
        elif destination != url:
            info.redirect(destination)
        elif kind := _KINDS.get(info.resourceType()):
            info.setHttpHeader(_KIND_HEADER.encode(), kind.encode())

    def _stored(self, url: QUrl) -> QUrl | None:
        target = _cdn_target(url)
        return self.address(target) if target in self._cdn else None

    def requestStarted(self, job: QWebEngineUrlRequestJob) -> None:
        url, source = job.requestUrl(), self._source
        if url.path() == BARRIER_PATH:
            return self._reply(job, Response(200, body=b"ok"))
        self.requests += 1
        if self.own(url) is None:
            job.fail(QWebEngineUrlRequestJob.Error.RequestDenied)
        elif isinstance(source, Site):
            self._reply(job, self._file(source, request_target(url), _headers(job).get(_KIND_HEADER)))
        else:
            ticket = next(self._tickets)
            self._waiting[ticket] = job
            answer = self._threads.submit(source.respond, _request(job))
            answer.add_done_callback(lambda done: self._hand_over(ticket, done))

    def _file(self, site: Site, target: str, kind: str | None) -> Response:
        if (data := self._cdn.get(target)) is not None:
            # A CDN's paths often have no suffix, or a misleading one such as "/chart.js".
            name = "" if kind in ("text/css", "text/javascript") else target
            return Response(200, content_type(name, data, kind), data)
        if target.startswith(_CDN_PATH):
            self.blocked.emit(target.removeprefix(_CDN_PATH).replace("/", "://", 1))
            return Response(502)
        response = site_response(site, target.partition("?")[0], is_page=kind == "text/html")
        if response.status == 404:  # a stored file may have named another from its own server's root
            for stored in self._cdn:
                if stored.removeprefix(_CDN_PATH).split("/", 2)[2] == target[1:]:
                    return Response(307, redirect=stored)
        return response

    def _hand_over(self, ticket: int, answer: Future[Response]) -> None:
        if shiboken6.isValid(self):
            self._answered.emit(ticket, answer)

    def _deliver(self, ticket: int, answer: Future[Response]) -> None:
        job = self._waiting.pop(ticket)
        if shiboken6.isValid(job):  # the page may have stopped waiting
            self._reply(job, answer.result())

    def _reply(self, job: QWebEngineUrlRequestJob, response: Response) -> None:
        if response.redirect is not None:
            return job.redirect(self.address(response.redirect))
        if response.status == 404 and job.requestUrl().path() != "/favicon.ico":
            self.missing.emit(job.requestUrl().path())
        if response.status >= 400 and _headers(job).get(_KIND_HEADER) not in ("text/html", "text/plain"):
            return job.fail(QWebEngineUrlRequestJob.Error.UrlNotFound)
        # WORKAROUND: a scheme handler cannot set a status, and the body of a failed job never ends. The
        # status travels in a header, from which page.js restores it for fetch and XMLHttpRequest.
        headers = {**response.headers, _STATUS_HEADER: str(response.status)}
        # PySide takes a list of values for each name, whatever its stubs say.
        lists = {QByteArray(name.encode()): [QByteArray(value.encode())] for name, value in headers.items()}
        job.setAdditionalResponseHeaders(lists)  # type: ignore[arg-type]
        body = QBuffer(job)
        body.setData(response.body)
        body.open(QIODevice.OpenModeFlag.ReadOnly)
        job.reply(response.content_type.encode(), body)


class _Interceptor(QWebEngineUrlRequestInterceptor):
    def interceptRequest(self, info: QWebEngineUrlRequestInfo) -> None:
        gateway: QObject | None = self.parent()
        assert isinstance(gateway, Gateway)
        gateway.admit(info)


def request_target(url: QUrl) -> str:
    encoded = QUrl.ComponentFormattingOption.FullyEncoded
    return (url.path(encoded) or "/") + (f"?{url.query(encoded)}" if url.hasQuery() else "")


def public_address(url: QUrl) -> str:
    """The address as its author meant it: "//host/file" inherits our scheme, but stands for HTTPS."""
    address = bytes(url.toEncoded().data()).decode()
    if url.scheme() == SITE_SCHEME:
        return f"https:{address.partition(':')[2]}"
    return address


def _cdn_target(url: QUrl) -> str:
    scheme = "https" if url.scheme() == SITE_SCHEME else url.scheme()
    return f"{_CDN_PATH}{scheme}/{url.authority().removesuffix(':443')}{request_target(url)}"


def _headers(job: QWebEngineUrlRequestJob) -> dict[str, str]:
    return {
        bytes(name.data()).decode("latin-1").lower(): bytes(value.data()).decode("latin-1")
        for name, value in job.requestHeaders().items()
    }


def _request(job: QWebEngineUrlRequestJob) -> Request:
    method, body = bytes(job.requestMethod().data()).decode(), b""
    if method not in ("GET", "HEAD") and (device := job.requestBody()).open(QIODevice.OpenModeFlag.ReadOnly):
        body = bytes(device.readAll().data())
    headers = _headers(job)
    headers.pop(_KIND_HEADER, None)
    return Request(method, request_target(job.requestUrl()), headers, body)
