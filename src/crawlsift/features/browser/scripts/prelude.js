// Runs in the page's own world, before its scripts.
(() => {
  // Their traffic cannot be routed. Chromium's flags stop it too; this spares the attempt.
  for (const name of ["RTCPeerConnection", "webkitRTCPeerConnection", "WebTransport"]) {
    delete window[name];
  }
  window.print = () => {};

  // Nobody reads the answer to such a POST: it is a beacon by another name.
  const { fetch: send } = window;
  window.fetch = function fetch(resource, options) {
    const setting = (name) => options?.[name] ?? resource?.[name];
    const isBeacon = /^post$/i.test(setting("method")) && (setting("keepalive") || setting("mode") === "no-cors");
    return isBeacon ? Promise.resolve(new Response(null, { status: 204 })) : send.apply(window, arguments);
  };

  // From crawlsift's first click on, no form is submitted, whatever the page's scripts make of it.
  const holdForms = () => {
    HTMLFormElement.prototype.submit = HTMLFormElement.prototype.requestSubmit = () => {};
    const refuse = (event) => {
      event.preventDefault();
      event.stopImmediatePropagation();
    };
    addEventListener("submit", refuse, true);
  };
  document.addEventListener("crawlsift-hold-forms", holdForms, { once: true });

  // Banners come late by timer. Knowing the timers, only pages that have one are waited for.
  const LONGEST_WAIT = 5000;
  const LONGEST_CHAIN = 2;
  const { setTimeout: set, clearTimeout: clear } = window;
  const pending = new Set();
  let chain = 0;
  window.setTimeout = function setTimeout(callback, delay, ...rest) {
    if (typeof callback !== "function") return set(callback, delay, ...rest);
    const place = chain + 1;
    const id = set(() => {
      pending.delete(id);
      chain = place;
      try {
        callback.apply(window, rest);
      } finally {
        chain = 0;
      }
    }, delay);
    if (place <= LONGEST_CHAIN && !(delay > LONGEST_WAIT)) pending.add(id);
    return id;
  };
  window.clearTimeout = function clearTimeout(id) {
    pending.delete(id);
    clear(id);
  };
  Object.defineProperty(window, "__crawlsiftTimers", { get: () => pending.size });
})();
