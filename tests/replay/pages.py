"""Made-up pages, each with one way of loading things that archives are known to lose."""

import gzip
import hashlib
import json
import re
import zlib
from io import BytesIO
from pathlib import Path

import brotli
from PIL import Image

from crawlsift.wire.compression import zstd
from tests.replay.hosting import Answer, Exhibit, Visit
from tests.support.prose import prose

# Six seconds of ffmpeg's source `color=teal:s=64x36:r=2`, as WebM and as HLS.
MEDIA = {path.name: path for path in Path(__file__).with_name("media").iterdir()}
_SAY = """const say = (text) => document.querySelector("#said").append(
  Object.assign(document.createElement("p"), {textContent: text}));"""
_CODERS = {
    "zstd": zstd.compress,
    "br": brotli.compress,
    "deflate": zlib.compress,
    "gzip": gzip.compress,
}


def pictures(*names):
    """Each has a colour of its own, and is large enough to be missed in a screenshot."""
    files = {name: BytesIO() for name in names}
    for name, file in files.items():
        colour = tuple(byte * 3 // 4 for byte in hashlib.sha256(name.encode()).digest()[:3])
        Image.new("RGB", (120, 90), colour).save(file, "PNG")
    return {name: file.getvalue() for name, file in files.items()}


def document(title, body="", *, head="", script=""):
    scripts = f"<script>{_SAY} (async () => {{ {script} }})()</script>" if script else ""
    text = "".join(f"<p>{prose((title, number))}</p>" for number in range(2))
    return f"""<!doctype html><html lang="en"><head><title>{title}</title>{head}</head>
      <body><main><h1>{title}</h1>{body}<div id="said"></div>{text}</main>{scripts}</body></html>"""


def _exhibit(name, shows, start, files, *, clicks=(), **traits):
    return Exhibit(name, [Visit("", shows, clicks)], {"": start, **files}, **traits)


def _moved(location):
    return Answer("", (("Location", location),), 302)


def _markup():
    head = '<link rel="stylesheet" href="main.css">'
    body = """<img src="moved.png"><img srcset="wide.png 1x"><p class="tile"></p>
      <picture><source srcset="chosen.png"><img src="wide.png"></picture>
      <img src="OTHER/markup/far.png"><img src="a b%2Cc.png?z=1&amp;a=%2F">"""
    files = {
        "main.css": '@import "more.css"; h1 {color: teal}',
        "more.css": ".tile {height: 90px; background: url(tile.png)}",
        "moved.png": _moved("here.png"),
        **pictures("here.png", "wide.png", "chosen.png", "tile.png", "far.png", "a%20b%2Cc.png"),
    }
    return _exhibit("markup", "Markup", document("Markup", body, head=head), files)


def _frames():
    def framed(name, inner=""):
        head = f'<link rel="stylesheet" href="{name}.css">'
        return document(f"Frame {name}", f'<img src="{name}.png">{inner}', head=head)

    body = """<iframe src="near.html"></iframe><iframe src="OTHER/frames/far.html"></iframe>
      <iframe src="moved.html"></iframe><iframe srcdoc="<img src='inline.png'>"></iframe>"""
    names = ("near", "far", "nested", "here")
    files = {
        **{f"{name}.html": framed(name) for name in names},
        "far.html": framed("far", '<iframe src="nested.html"></iframe>'),
        "moved.html": _moved("here.html"),
        **{f"{name}.css": "body {background: wheat}" for name in names},
        **pictures("inline.png", *(f"{name}.png" for name in names)),
    }
    return _exhibit("frames", "Frame nested", document("Frames", body), files)


def _modules():
    files = {
        "main.js": f'import {{word}} from "./lib/words.js"; {_SAY} say(`Imported ${{word}}`);',
        "lib/words.js": 'export {word} from "../deep.js"; import "./effect.js";',
        "lib/effect.js": "window.hasEffect = true;",
        "deep.js": 'export const word = "from the depth";',
    }
    start = document("Modules", '<script type="module" src="main.js"></script>')
    return _exhibit("modules", "Imported from the depth", start, files, has_modules=True)


def _import_map():
    imports = {"imports": {"river": "./lib/river.js", "tools/": "./lib/tools/"}}
    files = {
        "main.js": f"""import {{river}} from "river"; import {{loud}} from "tools/loud.js";
          {_SAY} say(loud(river));""",
        "lib/river.js": 'export const river = "mapped river";',
        "lib/tools/loud.js": "export const loud = (text) => text.toUpperCase();",
    }
    head = f'<script type="importmap">{json.dumps(imports)}</script>'
    start = document("Import map", '<script type="module" src="main.js"></script>', head=head)
    return _exhibit("import-map", "MAPPED RIVER", start, files, has_modules=True)


def _svg():
    svg = '<svg xmlns="http://www.w3.org/2000/svg" width="200" height="100">{}</svg>'.format
    body = """<iframe src="drawing.svg"></iframe>
      <svg width="100" height="100"><use href="sprites.svg#box"/></svg>"""
    files = {
        "drawing.svg": svg('<style>@import "drawing.css";</style><image href="photo.png"/>'),
        "drawing.css": "svg {background: wheat}",
        "sprites.svg": svg('<rect id="box" width="90" height="90" fill="teal"/>'),
        **pictures("photo.png"),
    }
    return _exhibit("svg", "Drawings", document("Drawings", body), files)


def _manifest():
    """Chromium reads a manifest only to install the application, so the page does it."""
    script = """const link = document.querySelector("[rel=manifest]");
      const {icons} = await (await fetch(link.href)).json();
      const icon = Object.assign(new Image(), {src: icons[0].src, onload: () => say("Installed")});
      document.querySelector("h1").after(icon);"""
    start = document("Manifest", head='<link rel="manifest" href="app.webmanifest">', script=script)
    files = {"app.webmanifest": '{"icons": [{"src": "icon.png"}]}', **pictures("icon.png")}
    return _exhibit("manifest", "Installed", start, files)


def _codings():
    """One file is coded as a large CDN would choose; the others whatever was asked for."""

    def coded(text, coding=None):
        def answer(request):
            accepted = re.findall(r"\w+", request.headers["Accept-Encoding"] or "")
            chosen = coding or next((name for name in _CODERS if name in accepted), None)
            if chosen is None:
                return text
            return Answer(_CODERS[chosen](text.encode()), (("Content-Encoding", chosen),))

        return answer

    body = "".join(
        f'<link rel="stylesheet" href="{name}.css"><p id="{name}" style="height: 40px"></p>'
        for name in _CODERS
    )
    files = {
        f"{name}.css": coded(f"#{name} {{background: url(/codings/{name}.png)}}", name)
        for name in _CODERS
    }
    files |= pictures(*(f"{name}.png" for name in _CODERS))
    return _exhibit("codings", "Codings", coded(document("Codings", body)), files)


def _cookie():
    def gate(request):
        if "seen=yes" in (request.headers["Cookie"] or ""):
            return document("Behind the gate", '<img src="inside.png">')
        return '<!doctype html><script>document.cookie = "seen=yes"; location.reload()</script>'

    return _exhibit("cookie", "Behind the gate", gate, pictures("inside.png"), scripted="inside")


def _routes():
    script = """const show = async () => {
        const name = location.hash.replace(/^#[!/]+/, "") || "home";
        const {text} = await (await fetch(`${name}.json`)).json();
        document.querySelector("#said").innerHTML = `<img src="${name}.png"><p>${text}</p>`;
      };
      addEventListener("hashchange", show);
      show();"""
    names = {"home": "", "mills": "#/mills", "weirs": "#!/weirs"}
    links = "".join(f'<a href="{route}">{name}</a> ' for name, route in names.items() if route)
    files = {
        "": document("Routes", links, script=script),
        **{f"{n}.json": json.dumps({"text": f"All on {n}. {prose(n)}"}) for n in names},
        **pictures(*(f"{name}.png" for name in names)),
    }
    visits = [Visit(route, f"All on {name}") for name, route in names.items()]
    return Exhibit("routes", visits, files, scripted=r"\.(json|png)")


def _clicks():
    body = """<button id="more">Load more</button>
      <div role="tablist"><button role="tab" aria-selected="true">Walks</button>
      <button role="tab" id="tab" aria-selected="false">Maps</button></div>
      <button id="fold" aria-expanded="false">Opening hours</button>
      <details><summary>Prices</summary></details>"""
    script = """const load = async (name, id) => {
        document.getElementById(id).innerHTML = await (await fetch(`part?name=${name}`)).text();
      };
      const names = ["more1", "more2", "tab", "fold", "details"];
      said.innerHTML = names.map((name) => `<span id="of-${name}"></span>`).join("");
      let page = 0;
      more.onclick = () => { load(`more${++page}`, `of-more${page}`); more.hidden = page > 1; };
      tab.onclick = () => { tab.ariaSelected = true; load("tab", "of-tab"); };
      fold.onclick = () => { fold.ariaExpanded = true; load("fold", "of-fold"); };
      document.querySelector("details").ontoggle = () => load("details", "of-details");"""
    names = ("more1", "more2", "tab", "fold", "details")
    files = {
        "part": lambda request: '<img src="{0}.png"> Got {0} '.format(request.path.split("=")[1]),
        **pictures(*(f"{name}.png" for name in names)),
    }
    start, shows = document("Clicks", body, script=script), " ".join(f"Got {n}" for n in names)
    clicks = ("#more", "#more", "#tab", "#fold", "summary")
    return _exhibit("clicks", shows, start, files, scripted=r"part|\.png", clicks=clicks)


def _posts():
    """Each answer names its request, so a reader that mixes them up shows other words."""

    def echo(request):
        sent = re.sub(rb"-+WebKitFormBoundary\w+", b"", request.body)
        answer = {"text": f"{request.command} {hashlib.sha256(sent).hexdigest()[:8]}"}
        return Answer(json.dumps(answer), (("Content-Type", "application/json"),))

    script = """const post = async (url, body, type) => {
        const headers = type ? {"Content-Type": type} : {};
        say((await (await fetch(url, {method: "POST", body, headers})).json()).text);
      };
      say((await (await fetch("api")).json()).text);
      for (const page of [1, 2]) {
        await post("api", JSON.stringify({page, tags: ["a", "ü b"], on: true}), "application/json");
        await post("api?v=1", new URLSearchParams({q: "mills & weirs", page}));
        const query = "query Walks($page: Int!) { walks(page: $page) { name } }";
        await post("graphql", JSON.stringify({query, variables: {page}}), "application/json");
        const form = new FormData();
        form.append("part", page);
        await post("upload", form);
        await post("plain", JSON.stringify({page}));
      }
      await post("bytes", new Uint8Array([0, 255]), "application/octet-stream");
      const request = new XMLHttpRequest();
      request.open("POST", "old");
      request.setRequestHeader("Content-Type", "application/x-www-form-urlencoded");
      request.onload = () => say(`${JSON.parse(request.responseText).text} All answered`);
      request.send("action=list&from=3");"""
    files = dict.fromkeys(("api", "graphql", "upload", "plain", "bytes", "old"), echo)
    start = document("Posts", script=script)
    return _exhibit("posts", "All answered", start, files, scripted=r"/posts/.")


def _inserted():
    script = """const h1 = document.querySelector("h1");
      const add = (tag, fields) => new Promise((done) => h1.after(
        Object.assign(document.createElement(tag), {onload: done, onloadeddata: done}, fields)));
      const film = add("video", {src: ["film", "webm"].join("."), width: 320, preload: "auto"});
      await add("iframe", {src: ["late", "html"].join(".")});
      const {words} = await import(`./${"late"}.js`);
      await film;
      say(words);"""
    files = {
        "film.webm": MEDIA["film.webm"],
        "late.html": document("A late frame", '<img src="late.png">'),
        "late.js": 'export const words = "All inserted";',
        **pictures("late.png"),
    }
    start = document("Inserted", script=script)
    return _exhibit(
        "inserted", "All inserted", start, files, scripted="film|late", has_modules=True
    )


def own_pages():
    named = (_markup, _frames, _modules, _import_map, _svg, _manifest, _codings)
    return [make() for make in (*named, _cookie, _routes, _clicks, _posts, _inserted)]
