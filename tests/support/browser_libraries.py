"""Live pages with the pop-ups of real libraries, each set up as its own manual shows.

The page itself reports whether the pop-up is open and whether anything was agreed to, so the
closer is not judged by crawlsift's own detector.
"""

import mimetypes
from dataclasses import dataclass
from pathlib import Path

from tests.support.browser import ARTICLE, Routes, reported
from tests.support.server import reply

PACKAGES = Path(__file__).parents[1] / "browser" / "node_modules"
OFFER = (
    "<h2>Letters from the river</h2><p>Get our newsletter every week, with new walks.</p>"
    '<input type="email"> <button onclick="agree()">Subscribe</button>'
)
_WITNESS = """
const report = document.documentElement.dataset;
const agree = () => { report.agreed = "yes"; };
addEventListener("click", (event) => { report.clicked = event.target.localName; }, true);
const isShown = (element) => {
  const box = element.getBoundingClientRect();
  return element.checkVisibility({opacityProperty: true, visibilityProperty: true})
    && box.height > 0 && box.bottom > 0 && box.top < innerHeight;
};
const watch = (find) => setInterval(() => {
  const element = find();
  report.open = Boolean(element && isShown(element));
  if (report.open === "true") report.seen = "yes";
}, 50);
"""
_JQUERY = "jquery/dist/jquery.min.js"


@dataclass(frozen=True)
class Library:
    name: str
    files: tuple[str, ...]
    popup: str
    """A selector; ">>>" leads into a shadow root."""
    start: str = ""
    markup: str = ""

    def page(self):
        find = "?.shadowRoot?".join(f'.querySelector("{part}")' for part in self.popup.split(">>>"))
        return witnessed(
            f"{self.markup}{ARTICLE}{''.join(map(_include, self.files))}"
            f"<script>watch(() => document{find}); {self.start}</script>"
        )


def witnessed(body):
    return (
        '<!doctype html><html lang="en"><head><title>The river</title>'
        f"<script>{_WITNESS}</script></head><body>{body}</body></html>"
    )


def outcome(rendering):
    if not reported(rendering, "seen"):
        return "never shown"
    if reported(rendering, "agreed"):
        return "agreed"
    return "open" if reported(rendering, "open") == "true" else "closed"


def _include(file):
    if file.endswith(".css"):
        return f'<link rel="stylesheet" href="/{file}">'
    kind = ' type="module"' if ".esm." in file else ""
    return f'<script{kind} src="/{file}"></script>'


class Packages(Routes):
    """Serves a node_modules folder."""

    def __init__(self, folder):
        super().__init__()
        self.folder = Path(folder)

    def find(self, target):
        file = self.folder / target.partition("?")[0].lstrip("/")
        if not file.is_file():
            return None
        return reply(
            file.read_bytes(), media_type=f"{mimetypes.guess_type(file)[0]}; charset=utf-8"
        )


DEVELOPMENT = [
    Library(
        "vanilla-cookieconsent",
        (
            "vanilla-cookieconsent/dist/cookieconsent.css",
            "vanilla-cookieconsent/dist/cookieconsent.umd.js",
        ),
        "#cc-main .cm",
        """CookieConsent.run({hideFromBots: false, disablePageInteraction: true,
          categories: {necessary: {enabled: true, readOnly: true}, analytics: {}},
          onConsent: () => CookieConsent.acceptedCategory("analytics") && agree(),
          language: {default: "en", translations: {en: {preferencesModal: {sections: []},
            consentModal: {title: "We use cookies", description: "They help us count visits.",
              acceptAllBtn: "Accept all", acceptNecessaryBtn: "Reject all",
              showPreferencesBtn: "Manage preferences"}}}}})""",
    ),
    Library(
        "klaro",
        ("klaro/dist/klaro.js",),
        ".cookie-notice",
        markup="""<script>var klaroConfig = {services: [{name: "counter", purposes: ["analytics"],
          callback: (consent) => consent && agree()}]}</script>""",
    ),
    Library(
        "orejime",
        ("orejime/dist/orejime-standard.css", "orejime/dist/orejime-standard-fr.js"),
        ".orejime-Banner",
        """setInterval(() => window.orejime?.manager.getConsent("counter") && agree(), 50)""",
        """<script>var orejimeConfig = {privacyPolicyUrl: "/privacy",
          purposes: [{id: "counter", title: "Audience"}]}</script>""",
    ),
    Library(
        "govuk-frontend",
        ("govuk-frontend/dist/govuk/govuk-frontend.min.css",),
        ".govuk-cookie-banner",
        """for (const button of document.querySelectorAll(".govuk-button")) {
          button.addEventListener("click", () => { button.closest("[role]").hidden = true; });
        }""",
        """<div class="govuk-cookie-banner" role="region" aria-label="Cookies on River walks">
          <div class="govuk-cookie-banner__message govuk-width-container">
          <h2 class="govuk-heading-m">Cookies on River walks</h2>
          <p class="govuk-body">We would like to count visits with analytics cookies.</p>
          <div class="govuk-button-group">
          <button class="govuk-button" onclick="agree()">Accept analytics cookies</button>
          <button class="govuk-button">Reject analytics cookies</button>
          <a class="govuk-link" href="/cookies">View cookies</a></div></div></div>""",
    ),
    Library(
        "sweetalert2",
        ("sweetalert2/dist/sweetalert2.all.min.js",),
        ".swal2-popup",
        """setTimeout(() => Swal.fire({title: "Get our newsletter", input: "email",
          preConfirm: agree, inputValidator: agree}), 2000)""",
    ),
    Library(
        "tingle.js",
        ("tingle.js/dist/tingle.min.css", "tingle.js/dist/tingle.min.js"),
        ".tingle-modal-box",
        f"const modal = new tingle.modal({{}}); modal.setContent(`{OFFER}`); modal.open()",
    ),
    Library(
        "bootstrap",
        ("bootstrap/dist/css/bootstrap.min.css", "bootstrap/dist/js/bootstrap.min.js"),
        ".modal-content",
        """new bootstrap.Modal("#offer", {backdrop: "static", keyboard: false}).show()""",
        f"""<div class="modal fade" id="offer" tabindex="-1"><div class="modal-dialog">
          <div class="modal-content"><div class="modal-header">
          <button class="btn-close" data-bs-dismiss="modal" aria-label="Close"></button></div>
          <div class="modal-body">{OFFER}</div></div></div></div>""",
    ),
    Library(
        "magnific-popup",
        (
            "magnific-popup/dist/magnific-popup.css",
            _JQUERY,
            "magnific-popup/dist/jquery.magnific-popup.min.js",
        ),
        ".mfp-content",
        """$.magnificPopup.open({items: {src: "#offer", type: "inline"}})""",
        f"""<div id="offer" class="mfp-hide" style="position: relative; background: white;
          max-width: 500px; margin: auto; padding: 20px">{OFFER}</div>""",
    ),
]

HELD_OUT = [
    Library(
        "cookieconsent",
        ("cookieconsent/build/cookieconsent.min.css", "cookieconsent/build/cookieconsent.min.js"),
        ".cc-window",
        """cookieconsent.initialise({onStatusChange: (status) => status !== "deny" && agree(),
          palette: {popup: {background: "#000"}, button: {background: "#f1d600"}}})""",
    ),
    Library(
        "tarteaucitronjs",
        ("tarteaucitronjs/tarteaucitron.min.js",),
        "#tarteaucitronAlertBig",
        """tarteaucitron.init({orientation: "middle", highPrivacy: true, DenyAllCta: true,
          AcceptAllCta: true});
        tarteaucitron.services.counter = {key: "counter", type: "analytic", name: "Counter",
          needConsent: true, cookies: [], js: agree};
        (tarteaucitron.job = tarteaucitron.job || []).push("counter")""",
    ),
    Library(
        "@porscheofficial/cookie-consent-banner",
        (
            "@porscheofficial/cookie-consent-banner/dist/cookie-consent-banner"
            "/cookie-consent-banner.esm.js",
        ),
        "cookie-consent-banner>>>.cc",
        """document.querySelector("cookie-consent-banner").availableCategories = [
          {key: "needed", label: "Needed", description: "", isMandatory: true},
          {key: "analytics", label: "Analytics", description: ""}];
        addEventListener("cookie_consent_preferences_updated",
          ({detail}) => detail.acceptedCategories.includes("analytics") && agree())""",
        """<cookie-consent-banner btn-label-accept-and-continue="Agree and continue"
          btn-label-only-essential-and-continue="Continue with technically required cookies only"
          btn-label-persist-selection-and-continue="Save selection and continue"
          btn-label-select-all-and-continue="Select all and continue"
          content-settings-description="You can choose which cookies are used.">
          We use cookies and similar technologies to count visits.</cookie-consent-banner>""",
    ),
    Library(
        "cookies-eu-banner",
        ("cookies-eu-banner/dist/cookies-eu-banner.global.js",),
        "#cookies-eu-banner",
        "CookiesEuBanner.createCookiesBanner({onAccept: agree})",
        """<template id="cookies-eu-banner-template"><div id="cookies-eu-banner">
          This site would like to use cookies for its statistics.
          <button id="cookies-eu-reject">Reject</button>
          <button id="cookies-eu-accept">Accept</button></div></template>""",
    ),
    Library(
        "micromodal",
        ("micromodal/dist/micromodal.min.js",),
        "#offer [role=dialog]",
        """MicroModal.show("offer")""",
        f"""<style>#offer:not(.is-open) {{display: none}} .x::before {{content: "\\2715"}}</style>
          <div id="offer" aria-hidden="true"><div tabindex="-1" data-micromodal-close
          style="position: fixed; inset: 0; background: #0009; display: grid; place-items: center">
          <div role="dialog" aria-modal="true" style="background: white; padding: 30px">
          <header><button class="x" aria-label="Close modal" data-micromodal-close></button>
          </header>{OFFER}</div></div></div>""",
    ),
    Library(
        "a11y-dialog",
        ("a11y-dialog/dist/a11y-dialog.min.js",),
        "#offer [role=document]",
        """new A11yDialog(document.getElementById("offer")).show()""",
        f"""<style>#offer {{position: fixed; inset: 0; display: flex; z-index: 2}}
          #offer[aria-hidden=true] {{display: none}}</style><div id="offer" aria-hidden="true">
          <div data-a11y-dialog-hide style="position: fixed; inset: 0; background: #2b2e38e6"></div>
          <div role="document" style="margin: auto; position: relative; background: white">
          <button data-a11y-dialog-hide aria-label="Close dialog">&times;</button>
          {OFFER}</div></div>""",
    ),
    Library(
        "jquery-modal",
        ("jquery-modal/jquery.modal.min.css", _JQUERY, "jquery-modal/jquery.modal.min.js"),
        "#offer",
        """$("#offer").modal({fadeDuration: 200})""",
        f'<div id="offer" class="modal">{OFFER}</div>',
    ),
    Library(
        "ouibounce",
        ("ouibounce/test/ouibounce.min.css", "ouibounce/build/ouibounce.min.js"),
        "#ouibounce-modal .modal",
        """const modal = document.getElementById("ouibounce-modal");
        ouibounce(modal, {aggressive: true}).fire();
        modal.querySelector(".modal-footer").onclick = () => { modal.style.display = "none"; }""",
        f"""<div id="ouibounce-modal"><div class="underlay"></div><div class="modal">
          <div class="modal-body">{OFFER}</div><div class="modal-footer"><p>no thanks</p></div>
          </div></div>""",
    ),
]
