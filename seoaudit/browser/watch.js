// Runs before a page's own scripts. It tells when the page has settled, and then reads it.
((seed) => {
  const HORIZON = 2000; // a timer further off than this is not waited for
  const GENERATIONS = 3; // nor is one at the end of a longer chain of timers
  const QUIET = 500;
  const GRACE = 100; // for the work that a timer hands to a framework's scheduler
  const PATIENCE = 2000; // for a DOM that never rests, or a shell that stays empty

  if (location.origin === seed.origin) {
    for (const { name, value } of seed.storage) localStorage.getItem(name) ?? localStorage.setItem(name, value);
    if (seed.cookies) {
      // A real cookie would also go to other ports of the host.
      const real = Object.getOwnPropertyDescriptor(Document.prototype, "cookie");
      Object.defineProperty(Document.prototype, "cookie", {
        ...real,
        get() { return [seed.cookies, real.get.call(this)].filter(Boolean).join("; "); },
      });
    }
  }
  window.alert = window.print = () => {};
  window.confirm = () => false;
  window.prompt = window.open = () => null;
  // The tab's history holds other pages.
  History.prototype.back = History.prototype.forward = History.prototype.go = () => {};
  if (window !== top) return;

  // These belong to the tab, and the last page could write them until it was gone. A page that reloads keeps its own.
  if (!document.referrer && performance.getEntriesByType("navigation")[0]?.type !== "reload") {
    window.name = "";
    try { sessionStorage.clear(); } catch { /* a sandboxed page has none */ }
  }

  const { setTimeout: later, clearTimeout: cancel } = window;
  const now = performance.now.bind(performance);
  const sleep = (ms) => new Promise((resolve) => later(resolve, ms));
  // A page that began to leave while it was parsed becomes complete without a load event.
  const loaded = new Promise((resolve) => {
    addEventListener("readystatechange", () => document.readyState === "complete" && resolve(), true);
  });
  const home = location.pathname;
  const timers = new Set();
  let generation = 0, changed = 0, fired = -GRACE, restless = false, stores = false;
  let leaving = false; // a navigation has begun, and its outcome is not known yet
  const stay = () => { leaving = false; };

  window.setTimeout = (work, delay, ...rest) => {
    const mine = generation + 1;
    const id = later(() => {
      if (timers.delete(id)) fired = now();
      generation = mine;
      try { typeof work === "function" ? work.apply(window, rest) : (0, eval)(work); } finally { generation = 0; }
    }, delay);
    if (delay > HORIZON || mine > GENERATIONS) restless = true; else timers.add(id);
    return id;
  };
  window.clearTimeout = window.clearInterval = (id) => { timers.delete(id); cancel(id); };

  // After any of these, work may be pending that cannot be counted.
  const note = (owner, name, noted) => {
    if (!owner?.[name]) return;
    const trap = (act) => (...parts) => { noted(); return act(...parts); };
    owner[name] = new Proxy(owner[name], { apply: trap(Reflect.apply), construct: trap(Reflect.construct) });
  };
  for (const name of ["setInterval", "fetch", "XMLHttpRequest", "WebSocket", "EventSource", "Worker", "SharedWorker",
    "MessageChannel", "postMessage", "IntersectionObserver", "requestIdleCallback", "requestAnimationFrame"]) {
    note(window, name, () => { restless = true; });
  }
  for (const [owner, name] of [[window.scheduler, "postTask"], [WebAssembly, "instantiate"],
    [WebAssembly, "instantiateStreaming"], [window.indexedDB, "databases"], [window.CacheStorage?.prototype, "match"],
    [crypto.subtle, "digest"], [crypto.subtle, "importKey"], [navigator.locks, "request"], [window.cookieStore, "get"]]) {
    note(owner, name, () => { restless = true; });
  }
  for (const [owner, name] of [[window.IDBFactory, "open"], [window.CacheStorage, "open"], [window.StorageManager, "getDirectory"]]) {
    note(owner?.prototype, name, () => { restless = stores = true; });
  }
  window.navigation?.addEventListener("navigate", ({ destination, downloadRequest }) => {
    leaving = downloadRequest === null && !destination.sameDocument && /^https?:/.test(destination.url);
  });
  // A download's request would look like a redirect's.
  window.navigation?.addEventListener("navigate", (event) => event.downloadRequest === null || event.preventDefault());
  for (const name of ["currententrychange", "navigateerror"]) window.navigation?.addEventListener(name, stay);
  // What a page stores as it is left would reach the next one.
  for (const name of ["pagehide", "beforeunload", "unload", "visibilitychange"]) {
    addEventListener(name, (event) => event.stopImmediatePropagation(), true);
  }

  const observer = new MutationObserver(() => { changed = now(); });
  const observe = (root) => observer.observe(root, { childList: true, subtree: true, characterData: true });
  addEventListener("DOMContentLoaded", () => observe(document));
  const attach = Element.prototype.attachShadow;
  Element.prototype.attachShadow = function (how) {
    const root = attach.call(this, how);
    observe(root);
    return root;
  };

  async function settle({ shell, busyAt, left }) {
    const deadline = now() + left, netQuietAt = busyAt - performance.timeOrigin;
    if (document.readyState !== "complete") await Promise.race([loaded, sleep(left)]);
    let idleAt = now();
    for (await sleep(0); now() < deadline; await sleep(20)) {
      if (timers.size || leaving) { idleAt = now(); continue; }
      if (restless && now() - fired < GRACE) continue;
      if (now() - idleAt > PATIENCE) return;
      if (shell && !document.body?.innerText.trim()) continue;
      if (!(restless || shell) || now() - Math.max(changed, netQuietAt) >= QUIET) return;
    }
  }

  async function scroll() {
    for (let step = 0, last = -1; step < 30 && scrollY !== last; step++) {
      last = scrollY;
      scrollBy({ top: innerHeight, behavior: "instant" });
      await sleep(60);
    }
  }

  // A copy in which each open shadow tree stands where it is shown.
  function flattened(node, inert) {
    if (node.localName === "slot" && node.assignedNodes().length) {
      return node.assignedNodes().flatMap((child) => flattened(child, inert));
    }
    const copy = inert.importNode(node, false);
    for (const child of (node.shadowRoot ?? node).childNodes) copy.append(...flattened(child, inert));
    return [copy];
  }

  function image(img) {
    const box = img.getBoundingClientRect(), top = box.top + scrollY;
    // A blocked image that is inline, or declares no size, is drawn as its alt text.
    const drawn = img.naturalWidth > 0 || !img.getClientRects().length ||
      (img.hasAttribute("width") && img.hasAttribute("height") && getComputedStyle(img).display !== "inline");
    return {
      url: img.currentSrc || img.src, lazy: img.loading === "lazy", top: Math.round(top),
      natural: img.naturalWidth ? [img.naturalWidth, img.naturalHeight] : null,
      drawn: drawn ? [Math.round(box.width), Math.round(box.height)] : null,
    };
  }

  function read(mobile) {
    // Parsed again, such an element would end the head, which in the DOM it does not.
    for (const stray of document.querySelectorAll("head > :not(title,meta,link,script,style,base,noscript,template)")) {
      document.body?.append(stray);
    }
    // A router that changes the address changes what relative links mean.
    if (location.pathname !== home && !document.querySelector("base[href]")) {
      document.head?.append(Object.assign(document.createElement("base"), { href: location.href }));
    }
    const bare = (path) => path.replace(/\/$/, "");
    const moved = bare(location.pathname) === bare(home) ? null : location.href;
    let root = document.documentElement, shadowed = false;
    for (const walker = document.createTreeWalker(root, 1); !shadowed && walker.nextNode();) {
      shadowed = walker.currentNode.shadowRoot !== null;
    }
    const images = [...document.images].filter((img) => /^https?:/.test(img.currentSrc || img.src)).slice(0, 2000);
    const facts = { images: images.map(image), viewport_height: innerHeight, width: mobile ? root.scrollWidth : null };
    if (shadowed) [root] = flattened(root, document.implementation.createHTMLDocument());
    const doctype = document.doctype ? "<!doctype html>" : "";
    return { ...facts, moved, html: (doctype + root.outerHTML).toWellFormed() };
  }

  // Stops the page. Says whether it left nothing behind that another page could find.
  function leave() {
    window.stop();
    for (let id = later(() => {}), least = Math.max(id - 5000, 0); id > least; id--) cancel(id);
    window.name = "";
    sessionStorage.clear();
    history.replaceState(null, "", "#left"); // or going to the address that a router set would count as a reload
    Storage.prototype.setItem = () => {};
    return !(restless || stores || localStorage.length);
  }

  Object.defineProperty(window, "__seoaudit", {
    value: {
      leave,
      stay,
      scroll,
      async capture(how) {
        await settle(how);
        return read(how.mobile);
      },
    },
  });
})(SEED);
