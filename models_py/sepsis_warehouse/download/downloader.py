"""Downloads and verifies a data set. Each file is written atomically."""

import hashlib
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import quote
from xml.etree import ElementTree

import httpx

from sepsis_warehouse.common import progress
from sepsis_warehouse.common.atomic_writes import write_atomically
from sepsis_warehouse.common.errors import SepsisError
from sepsis_warehouse.download.datasets import DATASETS, Dataset
from sepsis_warehouse.download.http_requests import (
    CorruptDownloadError,
    call_with_retries,
    create_client,
    fetch_bytes,
    resume_download,
)
from sepsis_warehouse.ingest.readers.files import INCOMPLETE_MARKER, open_zip

MAX_CONNECTIONS = 16
CHECKSUM_FILE = "SHA256SUMS.txt"


def download(name: str, folder: str | Path, *, mirror: str | None = None) -> Dataset:
    """Download an open data set and verify its checksums, or resume an interrupted download.

    Parameters
    ----------
    name : {"physionet2019", "mimic3-demo", "mimic4-demo", "eicu-demo"}
        The data set.
    folder : str or Path
        Output directory. Existing files are never overwritten.
    mirror : str, optional
        URL of a server that replaces the publisher's host and has the same paths.

    Returns
    -------
    Dataset
        Its `licence`, its `citation`, and the `source` to build it as.
    """
    if name not in DATASETS:
        raise SepsisError(f"name must be one of {', '.join(DATASETS)}; got {name!r}.")
    if mirror is not None and not re.fullmatch(r"https?://[\w.\[\]:-]+(/\S*)?", mirror):
        raise SepsisError(f"mirror must be an http:// or https:// URL; got {mirror!r}.")
    dataset, directory = DATASETS[name], Path(folder).expanduser()
    host = (mirror or dataset.host).rstrip("/")
    directory.mkdir(parents=True, exist_ok=True)
    try:
        with create_client() as client:
            if dataset.file_count:
                _download_bucket(client, host, dataset, directory)
            else:
                _download_zip(client, f"{host}/{dataset.path}", directory / f".{name}.zip.part", directory)
    except httpx.InvalidURL as error:
        raise SepsisError(f"{host} is not a valid URL: {error}") from error
    (directory / INCOMPLETE_MARKER).unlink(missing_ok=True)
    return dataset


def _download_bucket(client: httpx.Client, host: str, dataset: Dataset, directory: Path) -> None:
    md5_by_key = _list_bucket(client, host, dataset)
    paths = {key: _resolve_member_path(directory, key.removeprefix(dataset.path)) for key in md5_by_key}
    missing = [key for key, md5 in md5_by_key.items() if _is_missing(paths[key], "md5", md5)]

    def fetch_file(key: str) -> None:
        url = f"{host}/{quote(key)}"

        def attempt() -> bytes:
            data = fetch_bytes(client, url)
            if _compute_digest("md5", data) != md5_by_key[key]:
                raise CorruptDownloadError("its MD5 differs from the published checksum")
            return data

        _write_file(paths[key], call_with_retries(url, attempt))

    _mark_incomplete(directory)
    pool = ThreadPoolExecutor(MAX_CONNECTIONS)
    try:
        with progress.step(f"Downloading {len(missing):,} files", len(missing)) as advance:
            for _ in pool.map(fetch_file, missing):
                advance(1)
    finally:
        pool.shutdown(cancel_futures=True)


def _list_bucket(client: httpx.Client, host: str, dataset: Dataset) -> dict[str, str]:
    """Return the MD5 of each stay's key, from S3's paginated listing."""
    parameters = {"list-type": "2", "prefix": dataset.path}

    def read_page() -> ElementTree.Element:
        try:
            return ElementTree.fromstring(fetch_bytes(client, f"{host}/", parameters))
        except ElementTree.ParseError as error:
            raise CorruptDownloadError("the response is not an S3 listing") from error

    md5_by_key: dict[str, str] = {}
    with progress.step("Listing the files", dataset.file_count) as advance:
        while True:
            page, previous_count = call_with_retries(host, read_page), len(md5_by_key)
            for entry in page.iterfind("{*}Contents"):
                if (key := entry.findtext("{*}Key", "")).endswith(".psv"):
                    md5_by_key[key] = entry.findtext("{*}ETag", "").strip('"')
            advance(len(md5_by_key) - previous_count)
            token = page.findtext("{*}NextContinuationToken")
            if not token or not previous_count < len(md5_by_key) <= (dataset.file_count or 0):
                break
            parameters["continuation-token"] = token
    if len(md5_by_key) != dataset.file_count:
        raise SepsisError(
            f"{host} lists {len(md5_by_key):,} files, but the data set has {dataset.file_count:,}."
        )
    return md5_by_key


def _download_zip(client: httpx.Client, url: str, partial_path: Path, directory: Path) -> None:
    def attempt() -> dict[str, bytes]:
        resume_download(client, url, partial_path)
        try:
            return _read_verified_zip(partial_path)
        except (SepsisError, CorruptDownloadError) as error:
            partial_path.unlink()
            raise CorruptDownloadError(
                str(error).replace(str(partial_path), "the zip").rstrip(".")
            ) from error

    contents = {
        _resolve_member_path(directory, name): data for name, data in call_with_retries(url, attempt).items()
    }
    missing = [
        path
        for path, data in contents.items()
        if _is_missing(path, "sha256", _compute_digest("sha256", data))
    ]
    _mark_incomplete(directory)
    for path in missing:
        _write_file(path, contents[path])
    partial_path.unlink()


def _read_verified_zip(archive: Path) -> dict[str, bytes]:
    """Return the content of the zip's checksum file and of each file that it lists, by name."""
    with open_zip(archive) as members:
        checksum_files = [member for member in members if member.name == CHECKSUM_FILE]
        if not checksum_files:
            raise CorruptDownloadError(f"the zip has no {CHECKSUM_FILE}")
        checksums = min(checksum_files, key=lambda member: len(member.path))
        by_name = {
            member.path.removeprefix(checksums.path.removesuffix(CHECKSUM_FILE)): member for member in members
        }
        contents = {CHECKSUM_FILE: checksums.read()}
        text = contents[CHECKSUM_FILE].decode(errors="replace")
        for digest, name in re.findall(r"^([0-9a-f]{64}) +\*?(?:\./)?(.+?)\s*$", text, re.MULTILINE):
            contents[name] = by_name[name].read() if name in by_name else b""
            if _compute_digest("sha256", contents[name]) != digest:
                raise CorruptDownloadError(f"{name} is missing or does not match its published checksum")
        if len(contents) == 1:
            raise CorruptDownloadError(f"{CHECKSUM_FILE} lists no files")
    return contents


def _compute_digest(algorithm: str, data: bytes) -> str:
    return hashlib.new(algorithm, data, usedforsecurity=False).hexdigest()


def _resolve_member_path(directory: Path, name: str) -> Path:
    if not all(re.fullmatch(r"\w[\w. ()+-]*", part) for part in name.split("/")):
        raise SepsisError(f"The server lists the file {name!r}, which is not a safe path inside {directory}.")
    return directory / name


def _is_missing(path: Path, algorithm: str, digest: str) -> bool:
    if path.exists() and _compute_digest(algorithm, path.read_bytes()) != digest:
        raise SepsisError(f"{path} differs from the published file. Move it, or use an empty directory.")
    return not path.exists()


def _mark_incomplete(directory: Path) -> None:
    (directory / INCOMPLETE_MARKER).write_text("Run `sepsis download` again to fetch the rest.\n")


def _write_file(path: Path, data: bytes) -> None:
    with write_atomically(path) as temporary_path:
        temporary_path.write_bytes(data)
