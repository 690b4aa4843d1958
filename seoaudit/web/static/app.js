// The small conveniences of single pages.
import { all, api, element, notice, number, one, request, sentence } from "./page.js";
import "./forms.js";
import "./keys.js";

const SUGGESTED = { max_pages: 50, max_depth: 3 };
const dates = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

for (const time of all("time")) time.textContent = dates.format(new Date(time.dateTime));
for (const zone of all("[data-zone]")) zone.value ||= dates.resolvedOptions().timeZone;
for (const secret of all("[data-from-address]")) secret.value = location.hash.slice(1);
for (const button of all("[data-opens]")) button.onclick = () => one(`#${button.dataset.opens}`).showModal();
for (const label of all("[data-counted]")) {
  api("GET", label.dataset.counted).then(({ count }) => { label.textContent = `${number(count)} row${count === 1 ? "" : "s"}`; }, () => {});
}

for (const button of all("[data-copy]")) {
  button.onclick = async () => {
    const source = one(`#${button.dataset.copy}`);
    getSelection().selectAllChildren(source); // the clipboard is closed to a page without https
    await (navigator.clipboard?.writeText(source.textContent) ?? Promise.reject()).then(
      () => notice("Copied", { seconds: 2 }), () => notice("The text is selected: copy it with the keyboard"));
  };
}

// An export takes a while to write, and a link would show neither that nor a failure.
for (const link of all("[data-download]")) {
  link.onclick = async (event) => {
    event.preventDefault();
    if (link.ariaBusy) return;
    link.ariaBusy = true;
    try {
      const response = await request("GET", link.href), href = URL.createObjectURL(await response.blob());
      element("a", { href, download: response.headers.get("Content-Disposition").split('"')[1] }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
    } catch (error) {
      link.closest("dialog")?.close();
      notice(sentence(error.message), { error: true });
    }
    link.ariaBusy = null;
  };
}

const start = one("#start");
function suggest() {
  const wide = start["options.scope"].value !== "page";
  for (const [name, value] of Object.entries(SUGGESTED)) {
    const field = start[`options.${name}`];
    if (!("own" in field.dataset)) field.value = wide ? Math.min(value, field.max || value) : field.defaultValue;
  }
}
if (start) {
  start["options.scope"].addEventListener("change", suggest);
  for (const name in SUGGESTED) start[`options.${name}`].addEventListener("input", ({ target }) => { target.dataset.own = ""; });
  suggest();
}

const compare = one("#compare");
const ticked = () => all("[name=compared]:checked").map((box) => box.value);
if (compare) {
  addEventListener("change", () => {
    compare.disabled = ticked().length !== 2;
    compare.textContent = compare.disabled ? "Tick two runs to compare" : `Compare ${ticked().reverse().join(" and ")}`;
  });
  compare.onclick = () => location.assign(`/runs/${ticked().join("/changes/")}`);
}

const desktop = one("#desktop");
function showPermission() {
  const permission = window.Notification?.permission ?? "denied";
  desktop.disabled = permission !== "default";
  if (desktop.disabled) desktop.textContent = permission === "granted" ? "They are on" : "The browser blocks them";
}
if (desktop) {
  desktop.onclick = () => Notification.requestPermission().then(showPermission);
  showPermission();
}
