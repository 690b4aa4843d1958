// What the other modules share. Text only ever enters the page as text.
export const one = (selector, root = document) => root.querySelector(selector);
export const all = (selector, root = document) => [...root.querySelectorAll(selector)];
export const number = (value) => value.toLocaleString("en");
export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1);

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function notice(text, { href, error, seconds = 6 } = {}) {
  const close = element("button", { className: "quiet", ariaLabel: "Dismiss", onclick: () => note.remove() }, "×");
  const note = element("p", { className: error ? "error" : "" }, href ? element("a", { href }, text) : text, close);
  one("#notices").append(note);
  if (!href && !error) setTimeout(() => note.remove(), 1000 * seconds);
}

export async function request(method, path, body) {
  const headers = { "Content-Type": "application/json", "X-CSRF-Token": document.documentElement.dataset.csrf ?? "" };
  const response = await fetch(path, { method, headers, body: method === "GET" ? null : JSON.stringify(body ?? {}) })
    .catch(() => { throw new Error("the server does not answer"); });
  if (response.status === 401 && document.documentElement.dataset.csrf) signedOut();
  if (response.ok) return response;
  throw new Error((await response.json().catch(() => ({}))).error ?? `the server answers ${response.status}`);
}

export async function api(method, path, body) {
  const response = await request(method, path, body);
  return response.status === 204 ? null : response.json();
}

export function signedOut() {
  location.assign(`/sign-in#${location.pathname}${location.search}`);
}

// Resolves to the values of the named fields, or to null if the user says no.
export function ask(question, names = []) {
  const dialog = one("#ask");
  one("h2", dialog).textContent = question;
  one(".fields", dialog).replaceChildren(...names.map((name) => {
    const plain = name.replace("options.", "");
    const input = plain === "password" ? element("input", { type: "password", minLength: 12, autocomplete: "new-password" })
      : plain.startsWith("max_") ? element("input", { type: "number", min: 1 }) : element("textarea", { spellcheck: false });
    return element("label", {}, element("span", {}, sentence(plain.replace("_", " "))), Object.assign(input, { name, required: true }));
  }));
  dialog.returnValue = "";
  dialog.showModal();
  if (!names.length) all("button", dialog).at(-1).focus();
  return new Promise((resolve) => {
    dialog.onclose = () => resolve(dialog.returnValue ? [...new FormData(one("form", dialog))] : null);
  });
}
