"""Real applications from npm, each set up as its own manual shows, with made-up content."""

import json
import subprocess
import tempfile
from pathlib import Path

from tests.replay.hosting import PACKAGES, Exhibit, Visit
from tests.replay.pages import MEDIA, document, pictures
from tests.support.prose import prose

_VUE_PROJECT = {
    "index.html": """<!doctype html><html lang="en"><title>Walks</title><div id="app"></div>
      <script type="module" src="/main.js"></script></html>""",
    "main.js": """import {createApp, defineAsyncComponent, h, ref} from "vue";
      import "./main.css";
      import logo from "./logo.png";
      const Walks = defineAsyncComponent(() => import("./walks.js"));
      const Prices = defineAsyncComponent(() => import("./prices.js"));
      const isOpen = ref(false);
      const button = () => h("button", {onClick: () => { isOpen.value = true; }}, "Show more");
      createApp(() => h("main", [h("h1", "Walks"), h("img", {src: logo}),
        isOpen.value ? h(Prices) : button(), h(Walks)])).mount("#app");""",
    "main.css": "h1 {height: 90px; background: url(./banner.png)}",
    "walks.js": """import {h} from "vue";
      import "./walks.css";
      const walks = await (await fetch("walks.json")).json();
      export default {render: () => walks.map((walk) => h("p", {class: "walk"}, walk))};""",
    "walks.css": ".walk {background: wheat}",
    "prices.js": 'import {h} from "vue"; export default {render: () => h("p", "All is free.")};',
    "public/walks.json": json.dumps(["First walk", *(prose(("walk", n)) for n in range(3))]),
    **pictures("logo.png", "banner.png"),
}


def _docsify():
    chapters = {"README": "", "guide": "#/guide", "deep/faq": "#/deep/faq"}
    files = {
        "": """<!doctype html><html lang="en"><title>Manual</title>
          <link rel="stylesheet" href="core.css"><div id="app"></div>
          <script>window.$docsify = {loadSidebar: true, alias: {"/.*/_sidebar.md": "/_sidebar.md"}}
          </script><script src="docsify.js"></script></html>""",
        "core.css": PACKAGES / "docsify/dist/themes/core.min.css",
        "docsify.js": PACKAGES / "docsify/dist/docsify.min.js",
        "_sidebar.md": "- [Home](/)\n- [Guide](guide.md)\n- [Questions](deep/faq.md)\n",
        **{
            f"{name}.md": f"# Chapter {name}\n\n![]({Path(name).name}.png)\n\n{prose(name)}\n"
            for name in chapters
        },
        **pictures(*(f"{name}.png" for name in chapters)),
    }
    visits = [Visit(route, f"Chapter {name}") for name, route in chapters.items()]
    return Exhibit("docsify", visits, files, scripted=r"\.(md|png)")


def _swagger():
    answer = {"description": "A walk", "content": {"text/plain": {"schema": {"$ref": "walk.json"}}}}
    description = {
        "openapi": "3.0.3",
        "info": {"title": "Walks", "version": "1", "description": prose("swagger")},
        "paths": {"/walks": {"get": {"summary": "List the walks", "responses": {"200": answer}}}},
    }
    shipped = ("swagger-ui.css", "index.css", "swagger-ui-bundle.js")
    shipped += ("swagger-ui-standalone-preset.js",)
    files = {
        "": PACKAGES / "swagger-ui-dist/index.html",
        **{name: PACKAGES / "swagger-ui-dist" / name for name in shipped},
        "swagger-initializer.js": """window.onload = () => SwaggerUIBundle(
          {url: "openapi.json", dom_id: "#swagger-ui", validatorUrl: null});""",
        "openapi.json": json.dumps(description),
        "walk.json": json.dumps({"type": "string", "example": "Along the weirs"}),
    }
    visit = Visit("", "Along the weirs", (".opblock-summary-control",))
    return Exhibit("swagger", [visit], files, scripted=r"\.json")


def _vite():
    with tempfile.TemporaryDirectory() as temporary:
        project = Path(temporary)
        (project / "public").mkdir()
        (project / "node_modules").symlink_to(PACKAGES)
        for name, source in _VUE_PROJECT.items():
            (project / name).write_bytes(source.encode() if isinstance(source, str) else source)
        command = [PACKAGES / ".bin/vite", "build", "--base=/vite/", "--assetsInlineLimit=0"]
        subprocess.run(command, cwd=project, check=True, capture_output=True)
        built = [path for path in (project / "dist").rglob("*") if path.is_file()]
        files = {str(path.relative_to(project / "dist")): path.read_bytes() for path in built}
    files[""] = files.pop("index.html")
    visit = Visit("", "All is free. First walk", ("button",))
    return Exhibit("vite", [visit], files, scripted="walks|prices|logo", has_modules=True)


def _hls():
    body = """<video width="320"><source src="master.m3u8" type="application/x-mpegURL"></video>
      <script src="hls.js"></script>"""
    script = """const video = document.querySelector("video"), player = new Hls();
      player.loadSource(video.querySelector("source").src);
      player.attachMedia(video);
      player.on(Hls.Events.BUFFER_EOS, () => say("Buffered to the end"));"""
    files = {
        "": document("Player", body, script=script),
        "hls.js": PACKAGES / "hls.js/dist/hls.min.js",
        "master.m3u8": "#EXTM3U\n#EXT-X-STREAM-INF:BANDWIDTH=9000,RESOLUTION=64x36\nfilm.m3u8\n",
        **MEDIA,
    }
    return Exhibit("hls", [Visit("", "Buffered to the end")], files)


def _lazysizes():
    names = [f"photo{number}.png" for number in range(5)]
    body = "".join(
        f'<p style="height: 900px"><img class="lazyload" data-{source}="{name}"></p>'
        for name, source in zip(names, ("src", "srcset", "src", "srcset", "src"), strict=True)
    )
    script = """let count = 0;
      document.addEventListener("lazyloaded", () => ++count === 5 && say("All photos"));"""
    files = {
        "": document("Gallery", f'{body}<script src="lazy.js" defer></script>', script=script),
        "lazy.js": PACKAGES / "lazysizes/lazysizes.min.js",
        **pictures(*names),
    }
    return Exhibit("lazysizes", [Visit("", "All photos")], files)


def applications():
    return [make() for make in (_docsify, _swagger, _vite, _hls, _lazysizes)]
