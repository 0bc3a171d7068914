"""HTTP requests with retries, size limits and resumption."""

import time
from collections.abc import Callable, Iterator
from pathlib import Path

import httpx

from sepsis_warehouse.common import progress
from sepsis_warehouse.common.errors import SepsisError

RETRY_DELAYS_SECONDS: tuple[float, ...] = (1, 2, 4, 8, 16)
# A page of the listing is 0.4 MB, a stay's file 0.1 MB, and each demo's zip under 20 MB.
MAX_RESPONSE_BYTES = 16 * 2**20
MAX_ZIP_BYTES = 2**30


class CorruptDownloadError(Exception):
    """The response differs from the published data. A retry may succeed."""


def create_client() -> httpx.Client:
    # Without compression, sizes and ranges refer to the stored bytes.
    return httpx.Client(follow_redirects=True, timeout=30, headers={"Accept-Encoding": "identity"})


def call_with_retries[T](url: str, attempt: Callable[[], T]) -> T:
    delays = iter(RETRY_DELAYS_SECONDS)
    while True:
        try:
            return attempt()
        except httpx.HTTPStatusError as error:
            status = error.response.status_code
            cause = f"HTTP {status} {error.response.reason_phrase}"
            is_transient = status >= 500 or status in (408, 429)
        except (httpx.RequestError, CorruptDownloadError) as error:
            cause, is_transient = str(error) or type(error).__name__, True
        if not is_transient or (delay := next(delays, None)) is None:
            raise SepsisError(f"{url} could not be downloaded: {cause}. Run the command again to resume.")
        time.sleep(delay)


def _iterate_body(response: httpx.Response, max_bytes: int) -> Iterator[bytes]:
    response.raise_for_status()
    size = 0
    for chunk in response.iter_bytes():
        size += len(chunk)
        if max(size, int(response.headers.get("Content-Length", 0))) > max_bytes:
            raise SepsisError(f"{response.url} exceeds the size limit of {max_bytes:,} bytes.")
        yield chunk


def fetch_bytes(client: httpx.Client, url: str, parameters: dict[str, str] | None = None) -> bytes:
    with client.stream("GET", url, params=parameters) as response:
        return b"".join(_iterate_body(response, MAX_RESPONSE_BYTES))


def resume_download(client: httpx.Client, url: str, partial_path: Path) -> None:
    """Append the missing bytes to `partial_path`, or restart if the server ignores the Range header."""
    offset = partial_path.stat().st_size if partial_path.exists() else 0
    with client.stream("GET", url, headers={"Range": f"bytes={offset}-"} if offset else {}) as response:
        if response.status_code == httpx.codes.REQUESTED_RANGE_NOT_SATISFIABLE:
            return
        response.raise_for_status()
        is_partial = response.status_code == httpx.codes.PARTIAL_CONTENT
        total = int(response.headers.get("Content-Length", 0)) or None
        with (
            partial_path.open("ab" if is_partial else "wb") as file,
            progress.step("Downloading", total) as advance,
        ):
            for chunk in _iterate_body(response, MAX_ZIP_BYTES - file.tell()):
                advance(file.write(chunk))
