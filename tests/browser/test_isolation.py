"""The browser makes no connection of its own, here to sockets that the test listens on."""

import select
import socket

from tests.support.browser import Routes, capture_of, javascript, reported

ESCAPES = """
<link rel="preconnect" href="http://HOST"><link rel="prefetch" href="http://HOST/prefetch">
<script type="speculationrules">{"prefetch": [{"urls": ["http://HOST/speculation"]}]}</script>
<img src="http://HOST/image"><iframe src="http://HOST/frame"></iframe><body>
<script>
  const report = document.documentElement.dataset;
  new WebSocket("ws://HOST/socket").onclose = () => { report.socket = "closed"; fetch("/1") };
  new Worker("/worker.js").onmessage = ({data}) => { report.worker = data; fetch("/2") };
  fetch("/hold");
  new EventSource("http://HOST/events");
  navigator.sendBeacon("http://HOST/beacon");
  navigator.serviceWorker.register("/service.js").catch(() => {});
  const fresh = document.body.appendChild(document.createElement("iframe")).contentWindow;
  const Peer = window.RTCPeerConnection ?? fresh.RTCPeerConnection;
  if (Peer) {
    const peer = new Peer({iceServers: [{urls: "stun:UDP"}]});
    peer.createDataChannel("");
    peer.setLocalDescription();
  }
  setTimeout(() => { report.done = "yes" }, 1500);
</script>
"""
WORKER = """
  new WebTransport("https://UDP/").ready.catch(() => {});
  new WebSocket("ws://HOST/socket").onclose = () => postMessage("closed");
"""


def test_nothing_gets_past_the_network_that_was_passed_in(renderer):
    with (
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
    ):
        udp.bind(("127.0.0.1", 0))
        host, udp_host = (f"127.0.0.1:{listener.getsockname()[1]}" for listener in (tcp, udp))
        page, worker = (s.replace("HOST", host).replace("UDP", udp_host) for s in (ESCAPES, WORKER))
        network = Routes({f"http://{host}/worker.js": javascript(worker)}, awaited=["/1", "/2"])
        rendering = renderer.submit(capture_of(page, f"http://{host}/"), network).result()
        assert select.select([tcp, udp], [], [], 0)[0] == []
    reports = [reported(rendering, name) for name in ("socket", "worker", "done")]
    assert reports == ["closed", "closed", "yes"]
    asked = {target.removeprefix(f"http://{host}") for target in network.targets}
    assert asked == {"/image", "/frame", "/worker.js", "/1", "/2"}


def test_a_saved_page_cannot_read_the_files_beside_it(renderer, tmp_path):
    (tmp_path / "beside.js").write_text("document.documentElement.dataset.read = 'yes'")
    page = f'<script src="beside.js"></script><script src="{tmp_path.as_uri()}/beside.js"></script>'
    capture = capture_of(page, (tmp_path / "page.html").as_uri())
    assert reported(renderer.submit(capture, Routes()).result(), "read") is None
