"""Every request here goes to a server that the test starts."""

import hashlib
import io
import threading
import zipfile
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

import pytest
from typer.testing import CliRunner

from sepsis_warehouse.cli.download import app
from sepsis_warehouse.common.errors import SepsisError
from sepsis_warehouse.download import DATASETS, download, http_requests
from sepsis_warehouse.ingest.hourly.reading import read_challenge
from tests.support.raw_files import create_challenge_text

PREFIX = "challenge-2019/1.0.0/training/"
STAYS = {
    f"training_set{'AB'[n % 2]}/p{n:06}.psv": create_challenge_text(hours=n).encode() for n in range(1, 8)
}
TABLES = {"hosp/patients.csv": b"subject_id\n1\n" * 500, "LICENSE.txt": b"terms"}
ZIP_PATH = "content/mimic-iv-demo/get-zip/2.2/"


def create_zip(files, listed=TABLES):
    checksums = "".join(f"{hashlib.sha256(data).hexdigest()} {name}\n" for name, data in listed.items())
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in (files | {"SHA256SUMS.txt": checksums}).items():
            archive.writestr(f"demo-2.2/{name}", data)
    return buffer.getvalue()


class MirrorHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        url, server = urlsplit(self.path), self.server
        key, byte_range = url.path[1:], self.headers.get("Range")
        server.requests.append((key, byte_range))
        failure = server.failures[key].pop(0) if server.failures.get(key) else None
        if isinstance(failure, int):
            return self.send_error(failure)
        body = server.files[key] if key else self.render_listing(parse_qs(url.query))
        start = int(byte_range[6:-1]) if byte_range and server.supports_ranges else 0
        if start >= len(body):
            return self.send_error(416)
        body = b"x" * len(body) if failure == "corrupt" else body[start:]
        self.send_response(206 if start else 200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[: len(body) // 2] if failure == "truncate" else body)

    def render_listing(self, query):
        assert query["list-type"] == ["2"]
        keys = sorted(key for key in self.server.files if key.startswith(query["prefix"][0]))
        start = int(query.get("continuation-token", ["0+="])[0].removesuffix("+="))
        xml = '<ListBucketResult xmlns="http://s3.amazonaws.com/doc/2006-03-01/">'
        for key in keys[start : start + 3]:
            md5 = hashlib.md5(self.server.files[key]).hexdigest()
            xml += f"<Contents><Key>{key}</Key><ETag>&quot;{md5}&quot;</ETag></Contents>"
        if start + 3 < len(keys):
            xml += f"<NextContinuationToken>{start + 3}+=</NextContinuationToken>"
        return f"{xml}</ListBucketResult>".encode()

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def server(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), MirrorHandler) as server:
        server.files = {PREFIX + name: data for name, data in STAYS.items()}
        server.files |= {PREFIX + "index.html": b"<html>", ZIP_PATH: create_zip(TABLES)}
        server.failures, server.requests, server.supports_ranges = {}, [], True
        server.url = f"http://127.0.0.1:{server.server_port}"
        for name, dataset in DATASETS.items():
            count = dataset.file_count and len(STAYS)
            monkeypatch.setitem(DATASETS, name, replace(dataset, host=server.url, file_count=count))
        monkeypatch.setattr(http_requests, "RETRY_DELAYS_SECONDS", (0, 0))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def read_files(directory):
    files = [path for path in directory.rglob("*") if path.is_file() and path.name != "SHA256SUMS.txt"]
    return {path.relative_to(directory).as_posix(): path.read_bytes() for path in files}


def test_command_reads_all_listing_pages_and_prints_licence(server, tmp_path):
    DATASETS["physionet2019"] = replace(DATASETS["physionet2019"], host=f"{server.url}/not-the-mirror")
    result = CliRunner().invoke(app, ["physionet2019", str(tmp_path), "--mirror", server.url])
    assert read_files(tmp_path) == STAYS
    assert "Licence: CC BY 4.0" in result.stdout
    assert "Cite: Reyna" in result.stdout
    assert "Downloading 7 files" in result.stderr


def test_download_retries_transient_errors(server, tmp_path):
    server.failures = {
        "": [503, "corrupt"],
        PREFIX + "training_setB/p000001.psv": ["corrupt", "truncate"],
        PREFIX + "training_setA/p000002.psv": [429, 500],
    }
    download("physionet2019", tmp_path)
    assert read_files(tmp_path) == STAYS


def test_incomplete_download_blocks_reading_and_resumes(server, tmp_path):
    last = "training_setB/p000007.psv"
    server.failures[PREFIX + last] = ["corrupt"] * 3
    with pytest.raises(SepsisError, match=r"p000007\.psv.*checksum"):
        download("physionet2019", tmp_path)
    for directory in (tmp_path, tmp_path / "training_setB"):
        with pytest.raises(SepsisError, match="did not finish"):
            read_challenge(directory)
    server.requests.clear()
    download("physionet2019", tmp_path)
    assert [key for key, _ in server.requests if key] == [PREFIX + last]
    assert read_files(tmp_path) == STAYS


def test_download_rejects_incomplete_listing(server, tmp_path):
    del server.files[PREFIX + "training_setB/p000007.psv"]
    with pytest.raises(SepsisError, match="lists 6 files, but the data set has 7"):
        download("physionet2019", tmp_path)


def test_download_rejects_path_outside_directory(server, tmp_path):
    server.files[PREFIX + "../p000007.psv"] = server.files.pop(PREFIX + "training_setB/p000007.psv")
    with pytest.raises(SepsisError, match="not a safe path"):
        download("physionet2019", tmp_path / "data")
    assert read_files(tmp_path) == {}


@pytest.mark.parametrize("supports_ranges", [True, False])
def test_download_resumes_truncated_zip(server, tmp_path, supports_ranges):
    server.failures[ZIP_PATH], server.supports_ranges = ["truncate", 404], supports_ranges
    with pytest.raises(SepsisError, match="404"):
        download("mimic4-demo", tmp_path)
    assert len(server.requests) == 2
    download("mimic4-demo", tmp_path)
    assert server.requests[2:] == [(ZIP_PATH, f"bytes={len(server.files[ZIP_PATH]) // 2}-")]
    assert read_files(tmp_path) == TABLES


@pytest.mark.parametrize(
    ("served", "cause"),
    [
        (create_zip(TABLES | {"hosp/patients.csv": b"other"}), r"patients\.csv is missing or does not match"),
        (create_zip({"LICENSE.txt": b"terms"}), r"patients\.csv is missing"),
        (create_zip(TABLES, listed={}), "lists no files"),
        (b"<html>Please sign in to the hospital network</html>", "not a zip"),
    ],
    ids=["changed", "incomplete", "unlisted", "portal"],
)
def test_download_of_invalid_zip_leaves_no_files(server, tmp_path, served, cause):
    server.files[ZIP_PATH] = served
    with pytest.raises(SepsisError, match=cause):
        download("mimic4-demo", tmp_path)
    assert read_files(tmp_path) == {}


def test_download_does_not_overwrite_existing_file(tmp_path):
    (tmp_path / "LICENSE.txt").write_bytes(b"mine")
    with pytest.raises(SepsisError, match=r"LICENSE\.txt differs"):
        download("mimic4-demo", tmp_path)
    assert (tmp_path / "LICENSE.txt").read_bytes() == b"mine"
    (tmp_path / "LICENSE.txt").unlink()
    download("mimic4-demo", tmp_path)
    assert read_files(tmp_path) == TABLES


def test_download_rejects_oversized_response(monkeypatch, tmp_path):
    monkeypatch.setattr(http_requests, "MAX_ZIP_BYTES", 100)
    with pytest.raises(SepsisError, match="size limit of 100 bytes"):
        download("mimic4-demo", tmp_path)


def test_download_rejects_unknown_name(tmp_path):
    with pytest.raises(SepsisError, match="physionet2019, mimic3-demo, mimic4-demo"):
        download("mimic", tmp_path)


def test_command_extracts_and_cites_eicu_demo(server, tmp_path):
    tables = {"patient.csv.gz": b"packed", "sqlite/eicu_v2_0_1.sqlite3.gz": b"packed too"}
    server.files["content/eicu-crd-demo/get-zip/2.0.1/"] = create_zip(tables, tables)
    result = CliRunner().invoke(app, ["eicu-demo", str(tmp_path)])
    assert read_files(tmp_path) == tables
    assert "Cite: Pollard" in result.stdout
    assert "--eicu" in result.stdout
