"""What each format names. The files are made up, after the examples of their specifications."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawlsift.analysis.pipeline import analyze_capture
from crawlsift.analysis.resources.import_maps import MappedImports
from crawlsift.analysis.resources.renditions import LIVE, MAX_SEGMENTS, TOO_LONG
from crawlsift.analysis.resources.scripts import imports_of
from crawlsift.analysis.settings import AnalysisSettings
from crawlsift.capture import Capture
from crawlsift.page import Role
from crawlsift.wire.head import Headers
from tests.support.server import html

BASE = "http://a.test/d/"
HLS, DASH = "application/vnd.apple.mpegurl", "application/dash+xml"


def read(body, media_type="text/html", name="file", role=None):
    headers = Headers((("content-type", media_type),))
    capture = Capture(
        record_id="x", url=BASE + name, role=role, status=200, headers=headers, body=body.encode()
    )
    return analyze_capture(capture, AnalysisSettings(with_assets=True))


def uses(analysis):
    return {url.removeprefix(BASE): use for url, use in analysis.outlinks.uses.items()}


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("<meta property=og:image content=a.png>", {"a.png": "metadata"}),
        ("<meta name=twitter:image content=a.png><img src=a.png>", {"a.png": "picture"}),
        ("<meta property=og:image:width content=9><meta property=og:video content=/play>", {}),
        (
            "<img src=a srcset='b,1 1x, c 2x'>",
            {"a": "picture", "b,1": "candidate", "c": "candidate"},
        ),
        ("<noscript><img src=a></noscript>", {"a": "picture"}),
        ("<template><script src=a></script></template>", {"a": "script"}),
        ("<img data-original=a.png data-lazy=true data-src='/{{x}}.png'>", {"a.png": "picture"}),
        ("<div data-bg=a.jpg data-src=/comments></div>", {"a.jpg": "picture"}),
        ("<iframe data-src=./a></iframe><object data=b></object>", {"a": "frame", "b": "frame"}),
        ("<link rel='shortcut icon' href=a><link rel=prefetch href=b>", {"a": "icon"}),
        ("<link rel='next preload' as=font href=a>", {"a": "font"}),
        (
            "<video poster=a><source src=b><track src=c>",
            {"a": "picture", "b": "media", "c": "media"},
        ),
        (
            "<style>@import 'a';@font-face{src:url(b)}p{background:image-set(url('c') 1x,"
            "'d' type('image/avif'))}</style>",
            {"a": "style", "b": "font", "c": "picture", "d": "picture"},
        ),
        ("<script type=module>import './a'; import 'vue'</script>", {"a": "script"}),
        ("<script type=text/plain>import './a'</script>", {}),
        ("<iframe srcdoc='<base href=e/><img src=a>'></iframe>", {"e/a": "picture"}),
    ],
)
def test_what_markup_names(markup, expected):
    assert uses(read(html(body=markup))) == expected


def test_the_links_of_a_srcdoc_are_the_pages():
    analysis = read(html(body="""<iframe srcdoc="<a href='plan.gif'><img src='t.gif'></a>">"""))
    assert (analysis.page.links, uses(analysis)) == ((f"{BASE}plan.gif",), {"t.gif": "picture"})


def test_a_frame_has_assets_but_neither_links_nor_text():
    head = "<meta http-equiv=refresh content='60;url=next'>"
    found = read(html("x", head=head, body="<img src=a><iframe src=b>"), role=Role.ASSET)
    assert (uses(found), found.outlinks.frames) == ({"a": "picture"}, (f"{BASE}next", f"{BASE}b"))
    assert (found.page.role, found.page.links, found.page.text) == (Role.ASSET, (), None)


IMPORTS = [
    *('import"@"', "import a, * as b from '@'", 'import{a as b,"c-d" as e}from"@"'),
    *('import /* "no" */ a // it\'s\n from "@"', 'import a from "@" with {type: "json"}'),
    *('export*from"@"', 'export * as a from "@"', 'export{a as default}from"@"'),
    *('import("@")', "import(`@`)", 'x=`${await import("@")}`', 'f(...import("@", {}))'),
    *('new URL("@",import.meta.url)', 'import from from "@"', 'x=a/2;import("@");y=b/2'),
]
DECOYS = [
    *('// import "./no.js"\n', '/* import "./no.js" */', """x='import "./no.js"'""", 'x="\\""'),
    *('x=`import "./no.js" ${{a:`}`}.a} import "./no.js"`', 'x=/import "no"/', "x=/[/'\"`]/g"),
    *("if(a)/'/.test(b)", "x=(a+b)/2", "x=a++/2", "return/`/", "x= /* c */ /'/", "x=a /* c */ / 2"),
    *('a.import("./no.js")', 'import("./no/"+x)', "import(`./${x}.js`)", 'x={import:"./no.js"}'),
    *('export default "./no.js"', "export{a}", 'reimport("./no.js")', 'new URL("./no.js",base)'),
    *('new URL("./",import.meta.url)', "x=import.meta.url", "x=a.in/2"),
]


@given(st.lists(st.sampled_from(IMPORTS + DECOYS)), st.sampled_from([";", ";\n"]))
def test_exactly_the_imports_are_found_among_any_other_code(statements, separator):
    source = separator.join(code.replace("@", f"./{n}.js") for n, code in enumerate(statements))
    expected = [f"./{n}.js" for n, code in enumerate(statements) if code in IMPORTS]
    assert [specifier for specifier, _ in imports_of(source)] == expected


@pytest.mark.parametrize("page_first", [True, False])
def test_import_maps_resolve_by_scope_and_longest_prefix(page_first):
    names = {"vue": "./vue.js", "ui/": "./ui/", "ui/icons/": "./icons/", "bad": 1}
    declared = {"imports": names, "scopes": {"./old/": {"ui/": "./ui1/"}}}
    page = read(html(head=f"<script type=importmap>{json.dumps(declared)}</script>"))
    source = 'import "ui/a.js"; import "ui/icons/b.js"; import "ui/../../c.js"; import "other"'
    modules = [read(source, "text/javascript", name) for name in ("m.js", "old/m.js")]
    imports, files = MappedImports(), [page, *modules] if page_first else [*modules, page]
    found = {url for file in files for url in imports.modules_for(file.outlinks)}
    assert uses(page) == {"vue.js": "on_demand"}
    assert found == {BASE + x for x in ("ui/a.js", "icons/b.js", "ui1/a.js", "ui1/icons/b.js")}


def test_what_an_svg_file_names():
    svg = """<?xml version="1.0"?><?xml-stylesheet href="a.css"?><svg><style><![CDATA[
        @font-face{src:url(b.woff)}]]></style><script href="c.js"/><image xlink:href="d.png"/>
        <use href="#own"/><use href="e.svg#x"/><path fill="url(f.svg#p)"/><a href="no"/></svg>"""
    found = uses(read(svg, "image/svg+xml"))
    assert set(found) == {"a.css", "b.woff", "c.js", "d.png", "e.svg", "f.svg"}


@pytest.mark.parametrize("role", [None, Role.ASSET, Role.FILE])
def test_what_a_manifest_names(role):
    manifest = {"icons": [{"src": "a"}, 1], "shortcuts": [{"url": "no", "icons": [{"src": "b"}]}]}
    found = read(json.dumps(manifest), "application/json", role=role)
    assert uses(found) == {"a": "icon", "b": "icon"}


@pytest.mark.parametrize(
    ("heights", "expected"),
    [((360, 720), {"720"}), ((1080, 360, 720), {"720", "1080"}), ((1080,), {"1080"})],
)
def test_the_renditions_are_those_that_replay_tools_leave_in(heights, expected):
    tracks = "".join(
        f'#EXT-X-MEDIA:TYPE=AUDIO,GROUP-ID="{group}",DEFAULT={default},URI="{name}"\n'
        for group, default, name in (("a", "NO", "de"), ("a", "YES", "en"), ("b", "YES", "low"))
    )
    variants = "".join(
        f'#EXT-X-STREAM-INF:BANDWIDTH={h}000,CODECS="x,y",RESOLUTION={h * 16 // 9}x{h},AUDIO="a"\n'
        f"{h}\n"
        for h in heights
    )
    assert set(uses(read(f"#EXTM3U\n{tracks}{variants}", HLS))) == {"en", *expected}


def test_the_segments_of_a_playlist():
    playlist = (
        '#EXTM3U\r\n#EXT-X-DEFINE:NAME="v",VALUE="1"\r\n#EXT-X-MAP:URI="init",BYTERANGE="9@0"\r\n'
        '#EXT-X-KEY:METHOD=AES-128,URI="key"\r\n#EXT-X-KEY:METHOD=SAMPLE-AES,URI="skd://no"\r\n'
        "#EXT-X-BYTERANGE:5@0\r\nall\r\n#EXT-X-BYTERANGE:5\r\nall\r\n#EXTINF:4,\r\ns{$v}\r\n"
    )
    live, ended = read(playlist, "text/plain"), read(f"{playlist}#EXT-X-ENDLIST", HLS)
    assert list(uses(live)) == list(uses(ended)) == ["init", "key", "all", "s1"]
    assert (live.page.notes, ended.page.notes) == ((LIVE,), ())


def mpd(inside, seconds=10):
    return (
        f'<MPD xmlns="urn:mpeg:dash:schema:mpd:2011" mediaPresentationDuration="PT{seconds}S">'
        f"<Period><BaseURL>v/</BaseURL><AdaptationSet>{inside}"
        '<Representation id="no" bandwidth="1"/>'
        '<Representation id="r" bandwidth="9"/></AdaptationSet></Period></MPD>'
    )


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        (
            '<SegmentTemplate initialization="$RepresentationID$" media="$Number%02d$$$"'
            ' duration="40" timescale="10"/>',
            ["r", "01$", "02$", "03$"],
        ),
        (
            '<SegmentTemplate media="$Bandwidth$-$Time$"><SegmentTimeline><S t="1" d="2" r="1"/>'
            '<S d="3" r="-1"/></SegmentTimeline></SegmentTemplate>',
            ["9-1", "9-3", "9-5", "9-8"],
        ),
        (
            '<SegmentList><Initialization sourceURL="i"/><SegmentURL media="a"/></SegmentList>',
            ["i", "a"],
        ),
        (
            '<BaseURL>a.mp4</BaseURL><SegmentBase><Initialization range="0-9"/></SegmentBase>',
            ["a.mp4"],
        ),
    ],
)
def test_the_segments_of_a_dash_manifest(rule, expected):
    assert list(uses(read(mpd(rule), DASH))) == [f"v/{name}" for name in expected]


@pytest.mark.parametrize(
    ("body", "media_type"),
    [
        ("#EXTM3U\n#EXT-X-ENDLIST\n" + "".join(f"{n}.ts\n" for n in range(5000)), HLS),
        (mpd('<SegmentTemplate media="$Number$" duration="1"/>', 10**11), DASH),
    ],
    ids=["hls", "dash"],
)
def test_a_huge_playlist_is_cut_with_a_note(body, media_type):
    found = read(body, media_type)
    assert (len(found.outlinks.assets), found.page.notes) == (MAX_SEGMENTS, (TOO_LONG,))


@pytest.mark.parametrize(
    ("body", "media_type"),
    [
        ("Not found", HLS),
        ("#EXTM3U\n#EXT-X-STREAM-INF:BANDWIDTH=1", HLS),
        (mpd("")[:-9], DASH),
        ('<!DOCTYPE a [<!ENTITY b "c">]><MPD/>', DASH),
        ('{"icons": ' + "[" * 100_000, "application/manifest+json"),
    ],
    ids=range(5),
)
def test_a_damaged_file_keeps_its_verdict_and_gets_a_note(body, media_type):
    found = read(body, media_type, role=Role.ASSET)
    assert (found.page.ok, found.outlinks.assets) == (True, ())
    assert found.page.notes[0].startswith("not all that it names was read")
