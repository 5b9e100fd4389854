// Runs in the page's own world, before its scripts.
(() => {
  // Their traffic cannot be routed. Chromium's flags stop it too; this spares the attempt.
  for (const name of ["RTCPeerConnection", "webkitRTCPeerConnection", "WebTransport"]) {
    delete window[name];
  }
  window.print = () => {};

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
