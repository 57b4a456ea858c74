"""Fetching, against a server on the loopback interface. No test requests a public address."""

import hashlib
import socket
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pooch
import pytest

from cssnb import datasets

registry = datasets.registry
NAME, CONTENT = "hansell_el.txt", b"0\t1\r\n26\t0\r\n"


@pytest.fixture
def register(monkeypatch, tmp_path):
    """Replace the registry by one made-up file on a loopback port, and return the empty cache."""
    monkeypatch.delenv("CSSNB_DATA", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(pooch, "os_cache", lambda name: tmp_path / "cache")

    def at(port):
        digest = hashlib.sha256(CONTENT).hexdigest()
        source = registry.Source(f"http://127.0.0.1:{port}/", digest)
        monkeypatch.setattr(registry, "FILES", {NAME: source})
        return tmp_path / "cache"

    return at


@pytest.fixture
def site(register, tmp_path):
    """The file that the server offers, the cache, and the requests made so far."""
    served, requests = tmp_path / NAME, []
    served.write_bytes(CONTENT)

    class Handler(SimpleHTTPRequestHandler):
        def log_request(self, *args):
            requests.append(self.path)

    with HTTPServer(("127.0.0.1", 0), partial(Handler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield served, register(server.server_port), requests
        server.shutdown()


def test_a_file_is_downloaded_once_and_again_if_damaged(site):
    _, cache, requests = site
    assert datasets.fetch_all() == [cache / NAME]
    assert datasets.hansell().n_ties == 2 and len(requests) == 1
    (cache / NAME).write_bytes(CONTENT[:5])
    assert datasets.hansell().n_ties == 2 and len(requests) == 2


def test_a_wrong_download_is_not_kept(site):
    served, cache, _ = site
    served.write_text("<html>Sign in to the guest network</html>")
    with pytest.raises(FileNotFoundError, match="SHA256"):
        datasets.hansell()
    assert not list(cache.iterdir())


@pytest.mark.parametrize("silent", [False, True])
def test_with_no_network_the_error_gives_a_remedy_that_works(silent, register, monkeypatch):
    monkeypatch.setattr(registry, "TIMEOUT", 0.1)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        if silent:
            closed.listen()
        cache = register(closed.getsockname()[1])
        with pytest.raises(FileNotFoundError) as error:
            datasets.hansell()
        assert f"{registry.FILES[NAME].folder}{NAME} and save it as {cache / NAME}" in str(
            error.value
        )
        (cache / NAME).write_bytes(CONTENT)
        assert datasets.hansell().n_ties == 2


def test_a_named_folder_is_only_read(site, tmp_path, monkeypatch):
    _, cache, requests = site
    folder = tmp_path / "course"
    monkeypatch.setenv("CSSNB_DATA", str(folder))
    with pytest.raises(FileNotFoundError, match=f"CSSNB_DATA names has no {NAME}"):
        datasets.hansell()
    assert not folder.exists()
    folder.mkdir()
    (folder / NAME).write_bytes(b"mine")
    with pytest.raises(ValueError, match="not the published file"):
        datasets.hansell()
    assert (folder / NAME).read_bytes() == b"mine"
    (folder / NAME).write_bytes(CONTENT)
    folder.chmod(0o555)
    assert datasets.hansell().n_ties == 2
    assert list(folder.iterdir()) == [folder / NAME] and not requests and not cache.exists()
    folder.chmod(0o755)


@pytest.mark.parametrize(
    "loader", ["krackhardt", "tribes", "sampson", "bernard_killworth", "alliances"]
)
def test_an_unknown_option_is_named_before_any_download(loader, site):
    with pytest.raises(ValueError, match="Unknown .* 'gossip'"):
        getattr(datasets, loader)("gossip")
    assert not site[2]
