"""Who may ask, and how much they may send. Comparables reveal sales, so a stranger's web page gets nothing."""

import hmac
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from hedona.service.limits import MAX_JSON_BYTES, MAX_UPLOAD_BYTES
from hedona.service.request_errors import RequestError

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src 'self' data: blob: {}; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)


def is_loopback(host: str) -> bool:
    try:
        address = ip_address(host)
    except ValueError:
        return host.lower() == "localhost"
    return (getattr(address, "ipv4_mapped", None) or address).is_loopback


def is_multipart(headers: Headers) -> bool:
    return headers.get("content-type", "").lower().startswith("multipart/form-data")


def _is_remote(scope: Scope) -> bool:
    """A client with no network address, as over a Unix socket, is on this machine."""
    peer = (scope.get("client") or ("",))[0]
    return any(mark in peer for mark in ".:") and not is_loopback(peer)


def _is_own_name(host: str, scope: Scope) -> bool:
    try:
        name = urlsplit(f"//{host}").hostname or ""
    except ValueError:
        return False
    return is_loopback(name) or name == (scope.get("server") or (None,))[0]


def _is_cross_site(headers: Headers) -> bool:
    if site := headers.get("sec-fetch-site"):
        return site not in ("same-origin", "none")
    return "origin" in headers and headers["origin"].partition("://")[2] != headers.get("host")


def _too_large(limit: int) -> RequestError:
    return RequestError.of(f"The request is over the limit of {limit >> 20} MB. Send it in parts.", status=413)


class Guard:
    """Without a token, only this machine is answered, and only under its own name, which stops DNS rebinding."""

    def __init__(self, app: ASGIApp, token: str | None, tile_origin: str) -> None:
        self._app, self._token = app, token
        self._headers = [
            (b"content-security-policy", _POLICY.format(tile_origin).encode()),
            (b"x-content-type-options", b"nosniff"),
            (b"referrer-policy", b"strict-origin"),
            (b"cross-origin-resource-policy", b"same-origin"),
            (b"cache-control", b"no-store"),
        ]

    def _refusal(self, scope: Scope, headers: Headers, limit: int) -> RequestError | None:
        path = scope["path"].removeprefix(scope.get("root_path", ""))
        # The page itself says nothing of the model. It asks for the token.
        is_public = path in ("/", "/healthz") or path.startswith("/static/")
        if self._token is None:
            if _is_remote(scope) or not _is_own_name(headers.get("host", ""), scope):
                return RequestError.of("This service has no token, so it answers only at localhost.", status=403)
            if not is_public and _is_cross_site(headers):
                return RequestError.of("Requests from another site's page are not answered.", status=403)
        elif not is_public:
            scheme, _, given = headers.get("authorization", "").partition(" ")
            if not hmac.compare_digest(given.encode("latin-1"), self._token.encode()) or scheme.lower() != "bearer":
                return RequestError.of("Send the service's token as 'Authorization: Bearer TOKEN'.", status=401)
        length = headers.get("content-length", "")
        return _too_large(limit) if length.isdecimal() and float(length) > limit else None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        headers, received = Headers(scope=scope), 0
        limit = MAX_UPLOAD_BYTES if is_multipart(headers) else MAX_JSON_BYTES

        async def receive_within_limit() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > limit:
                raise _too_large(limit)
            return message

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message.get("headers", ()), *self._headers]
            await send(message)

        refusal = self._refusal(scope, headers, limit)
        await (refusal.response if refusal else self._app)(scope, receive_within_limit, send_with_headers)
