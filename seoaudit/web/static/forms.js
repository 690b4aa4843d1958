// A form with data-api="METHOD PATH" is sent as JSON, and data-then says what follows.
import { all, api, ask, element, notice, number, one, sentence } from "./page.js";
import { watch } from "./live.js";

const MAX_UPLOAD = 5_000_000;

async function valueOf(field) {
  if (field.type === "checkbox") return field.checked;
  if (field.type === "file") return field.files[0] ? upload(field.files[0]) : null;
  if ("lines" in field.dataset) return field.value.split("\n").map((line) => line.trim()).filter(Boolean);
  return field.value === "" ? null : field.value;
}

function upload(file) {
  if (file.size > MAX_UPLOAD) throw new Error(`${file.name} is too large: a list has 5 MB at most`);
  return new Promise((resolve, reject) => {
    const reader = Object.assign(new FileReader(), { onerror: () => reject(reader.error) });
    reader.onload = () => resolve({ name: file.name, content: reader.result.slice(reader.result.lastIndexOf(",") + 1) });
    reader.readAsDataURL(file);
  });
}

const shown = (field) => (field.type === "checkbox" ? field.checked : field.value);
const before = new WeakMap();
const remember = (form) => all("[name]", form).forEach((field) => before.set(field, shown(field)));
all("form[data-changed-only]").forEach(remember);

async function bodyOf(form, answers) {
  const body = JSON.parse(form.dataset.body ?? "{}"), entries = [...answers];
  for (const field of all("[name]", form)) {
    // What the user left alone is the server's to fill in, which knows what a mode implies.
    if (before.get(field) === shown(field) && !(form.id === "start" && field.name === "options.scope")) continue;
    const value = await valueOf(field);
    if (!("sparse" in form.dataset && (value === "0" || value?.length === 0))) entries.push([field.name, value]);
  }
  for (const [name, value] of entries) {
    const [outer, inner] = name.split(".");
    if (inner) (body[outer] ??= {})[inner] = value; else body[outer] = value;
  }
  return body;
}

const then = {
  back() {
    const wanted = new URL(location.hash.slice(1) || "/", location.origin);
    location.assign(wanted.origin === location.origin ? wanted : "/");
  },
  saved(_, form) {
    remember(form);
    notice("Saved", { seconds: 2 });
  },
  restyled(_, form) {
    Object.assign(document.documentElement.dataset, Object.fromEntries(new FormData(form)));
  },
  started(run, form) {
    for (const field of all("[data-once] [name]", form)) field.value = ""; // or a login would go to the next site too
    watch(run);
  },
  steered: watch,
  token({ token }) {
    one("#secret").textContent = token;
    one("#token").hidden = false;
  },
  verified({ counts }, form) {
    const entries = Object.entries(counts), output = one("output", form.parentElement);
    output.textContent = entries.map(([answer, n]) => (entries.length > 1 || n > 1 ? `${number(n)} ${answer}` : answer)).join(", ");
    output.className = `badge ${counts["still present"] ? "error" : counts["could not check"] ? "warning" : "good"}`;
  },
  source(source) {
    one("#provenance").textContent = source.stored ? "As the run stored it" : "Fetched just now, so it may differ from what the run saw";
    for (const name of ["raw", "rendered"]) {
      const side = source[name], code = one(`#${name}`);
      code.textContent = side?.text ?? sentence(source.unrendered);
      one("small", code.parentElement).textContent = side ? `${number(side.bytes)} bytes${side.cut ? ", of which the first 2 MB are shown" : ""}` : "";
    }
    one("#source").hidden = false;
  },
};

async function submit(form) {
  const { dataset } = form, [method, path] = dataset.api.split(" ");
  const needs = (dataset.needs ?? "").split(" ").filter(Boolean).map((name) => `options.${name}`);
  const names = [...(dataset.asks ?? "").split(" ").filter(Boolean), ...needs];
  const answers = dataset.confirm || names.length ? await ask(dataset.confirm ?? "Credentials are never stored. Give them again?", names) : [];
  if (!answers) return;
  one(".fault", form)?.remove();
  form.ariaBusy = true;
  try {
    const result = await api(method, path, await bodyOf(form, answers));
    if (dataset.then in then) then[dataset.then](result, form);
    else if (dataset.then) location.assign(dataset.then);
    else location.reload();
  } catch (error) {
    if (one("input, select", form)) form.append(element("p", { className: "fault", role: "alert" }, sentence(error.message)));
    else notice(sentence(error.message), { error: true });
  } finally {
    form.ariaBusy = null;
  }
}

addEventListener("submit", (event) => {
  const form = event.target;
  if (form.role === "search") {
    event.preventDefault();
    location.search = new URLSearchParams([...new FormData(form)].filter(([, value]) => value));
  } else if (form.dataset.api && event.submitter?.formMethod !== "dialog") {
    event.preventDefault();
    if (!form.ariaBusy) submit(form);
  }
});

// Arrow keys change a closed list at each step, so a filter waits for its button unless a pointer chose.
let pointing = false;
addEventListener("pointerdown", () => { pointing = true; });
addEventListener("keydown", () => { pointing = false; });
addEventListener("change", ({ target }) => {
  if (target.form && "onChange" in target.form.dataset) target.reportValidity() && submit(target.form);
  else if (target.form?.role === "search" && target.matches("select") && pointing) target.form.requestSubmit();
});
