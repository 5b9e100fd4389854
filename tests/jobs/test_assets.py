"""What a plain crawl archives for its pages' sake, and where that ends."""

import json

from tests.support.running import exported, invoke, run_crawl
from tests.support.server import page, redirect, reply

PICTURE = reply(b"pixels", media_type="image/png")


def script(source):
    return reply(source, media_type="text/javascript")


def playlist(*lines):
    return reply("\n".join(("#EXTM3U", *lines)), media_type="application/vnd.apple.mpegurl")


def test_frames_outside_the_scope_are_archived_whole_but_are_no_pages(serve, tmp_path):
    routes = {
        "/in/": page(body="<iframe src=/a></iframe><iframe src=away></iframe><iframe src=slight>"),
        "/in/away": redirect("/e"),
        "/in/slight": reply("<title>Not Found</title><h1>404 Not Found</h1><img src=/slight.png>"),
        "/a": page("/in/unlinked", body="<img src=a.png><iframe src=b></iframe>"),
        "/b": redirect("/c"),
        "/c": reply("<meta http-equiv=refresh content='0;url=d'>"),
        "/d": page(body="<img src=d.png>"),
        "/e": page(body="<img src=e.png>"),
    } | dict.fromkeys(("/a.png", "/d.png", "/e.png", "/slight.png"), PICTURE)
    site = serve(routes)
    run_crawl(f"{site.url}in/", collection=tmp_path, scope_type="prefix")
    assert sorted(site.targets) == sorted(routes)
    assert [record["url"] for record in exported(tmp_path)] == [f"{site.url}in/"]


def test_an_error_page_in_place_of_a_picture_brings_nothing_in(serve):
    error = page(body="<img src=x/a><iframe src=y/b></iframe>")
    site = serve({"/": page(body="<img src=/picture>")}, default=error)
    run_crawl(site.url, sitemaps=False)
    assert site.targets == ["/", "/picture"]


def test_frames_in_frames_end(serve):
    site = serve(default=page(body="<iframe src=x/></iframe>"))
    run_crawl(site.url, depth=0)
    assert site.targets == ["/" + "x/" * n for n in range(6)]


def test_a_long_chain_of_modules_is_followed_but_not_for_ever(serve):
    site = serve(
        {"/": page(head="<script type=module src=/0></script>"), "/robots.txt": reply()},
        default=lambda request: script(f"import './{int(request.target[1:]) + 1}'"),
    )
    run_crawl(site.url, sitemaps=False)
    assert site.targets == ["/", *(f"/{n}" for n in range(64))]


def test_modules_resolve_through_the_map_of_their_page_up_to_the_export(serve, tmp_path):
    names = json.dumps({"imports": {"app": "/app.js", "ui/": "/lib/"}})
    routes = {
        "/": page(
            head=f"<script type=importmap>{names}</script><script type=module>import'app'</script>"
        ),
        "/app.js": script("export * from 'ui/a.js'"),
        "/lib/a.js": script("import 'ui/b.js'"),
        "/lib/b.js": script("the last module"),
    }
    site = serve(routes)
    run_crawl(site.url, collection=tmp_path / "c", size_limit=1)
    assert "/lib/a.js" not in site.targets
    run_crawl(site.url, collection=tmp_path / "c", size_limit="1GB", workers=1)
    assert site.targets == list(routes)
    invoke("export", tmp_path / "c", "-o", tmp_path / "a.warc")
    assert b"the last module" in (tmp_path / "a.warc").read_bytes()


def test_a_stream_takes_no_more_than_one_file_may(serve, tmp_path):
    routes = {
        "/": page(body="<video src=all.m3u8></video><img src=a.png>"),
        "/all.m3u8": playlist("#EXT-X-STREAM-INF:BANDWIDTH=1", "one.m3u8"),
        "/one.m3u8": playlist(*(f"{n}.ts" for n in range(40)), "#EXT-X-ENDLIST"),
        "/a.png": PICTURE,
    }
    site = serve(routes, default=reply(b"x" * 1000, media_type="video/mp2t"))
    result = run_crawl(site.url, collection=tmp_path, max_body_size=3000, sitemaps=False)
    segments = [target for target in site.targets if target not in routes]
    assert set(routes) <= set(site.targets)
    assert segments[:3] == ["/0.ts", "/1.ts", "/2.ts"]
    assert len(segments) < 40  # Those that were on their way still arrive.
    assert [notice.message for notice in result.notices if "one.m3u8" in notice.message]
    assert "--max-body-size" in invoke("why", tmp_path, f"{site.url}39.ts").stdout
