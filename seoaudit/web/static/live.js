// Keeps crawls up to date: over Server-Sent Events while they work, and else by asking.
import { all, api, notice, number, one, sentence, signedOut } from "./page.js";

const NOTICE_FROM = 50; // pages
const SILENCE = 25_000; // milliseconds without even a heartbeat, after which a stream counts as dead
const RETRY = 15_000;
const GOING = ["queued", "running"];
const board = one("#live"), only = Number(board?.dataset.only);
// The last known state of each run in view. It lasts from page to page, so that no ending is missed.
const states = new Map(JSON.parse(sessionStorage.getItem("runs") ?? "[]"));
const keep = () => sessionStorage.setItem("runs", JSON.stringify([...states].slice(-30)));
const query = () => `?watch=${[...states.keys(), only].filter(Boolean).slice(-40)}`;
const cards = new Map();
let stream, heard = 0, tried = 0;

function clock(seconds) {
  const [hours, minutes] = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60];
  return `${hours ? `${hours}:${String(minutes).padStart(2, "0")}` : minutes}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;
}

function forget(id) {
  cards.get(id)?.remove();
  cards.delete(id);
  states.delete(id);
  keep();
}

function newCard(run) {
  const card = one("#crawl").content.firstElementChild.cloneNode(true);
  for (const link of all("a", card)) link.href = `/runs/${run.id}`;
  for (const { dataset } of all("[data-do]", card)) Object.assign(dataset, { api: `POST /api/runs/${run.id}/${dataset.do}`, then: "steered" });
  one("[data-clear]", card)?.addEventListener("click", () => {
    forget(run.id);
    connect();
  });
  board.insertBefore(card, [...board.children].find((other) => other.dataset.run < run.id) ?? null);
  Object.assign(card.dataset, { run: run.id, state: board.dataset.state ?? run.state });
  cards.set(run.id, card);
  return card;
}

function draw(run) {
  const card = cards.get(run.id) ?? newCard(run), focused = card.contains(document.activeElement);
  if (only && card.dataset.state !== run.state && !GOING.includes(run.state)) return location.reload();
  card.dataset.state = run.state;
  const limits = run.limits.map((name) => (name === "max_pages" ? "page" : "depth")).join(" and ");
  const reason = sentence(run.reason ?? (limits && `it stopped at its ${limits} limit, and the site has more.`));
  const texts = { ...run, reason, state: run.stopping ? "stopping" : run.state, seconds: clock(run.seconds) };
  for (const field of all("[data-field]", card)) field.textContent = texts[field.dataset.field];
  for (const count of all("[data-count]", card)) count.textContent = number(run[count.dataset.count]);
  for (const control of all("[data-states]", card)) control.hidden = !control.dataset.states.includes(run.state);
  one("[data-field=state]", card).className = `state ${run.state}`;
  one("[data-do=resume]", card).dataset.needs = run.needs.join(" ");
  Object.assign(one("progress", card), { max: Math.min(run.pages + run.queued, run.max_pages || Infinity) || 1, value: run.pages });
  if (focused && !document.activeElement.checkVisibility()) one(".actions > :not([hidden]) button, .actions > a:not([hidden])", card)?.focus();
}

function announce(run) {
  const text = `Run ${run.id} of ${run.project} has finished: ${number(run.pages)} pages${run.score === null ? "" : `, score ${run.score}`}`;
  if (run.id !== only) notice(text, { href: `/runs/${run.id}` });
  else sessionStorage.setItem("notice", text); // this page is about to load again
  if (window.Notification?.permission === "granted") new Notification("seoaudit", { body: text, tag: `run-${run.id}` });
}

function show(runs) {
  for (const run of runs) {
    const wasGoing = GOING.includes(states.get(run.id));
    if (states.has(run.id) || GOING.includes(run.state)) states.set(run.id, run.state);
    keep();
    if (wasGoing && run.state === "finished" && run.pages >= NOTICE_FROM) announce(run);
    if (board && (only ? run.id === only : states.has(run.id))) draw(run);
  }
}

function showAll(runs) {
  for (const id of states.keys()) runs.some((run) => run.id === id) || forget(id); // it was deleted
  show(runs);
}

function connect() {
  stream?.close();
  heard = tried = Date.now();
  // A browser has six connections to a host, so tabs in the background keep none.
  stream = document.hidden ? null : new EventSource(`/api/events${query()}`);
  stream?.addEventListener("progress", ({ data }) => { heard = Date.now(); showAll(JSON.parse(data)); });
  stream?.addEventListener("heartbeat", () => { heard = Date.now(); });
  stream?.addEventListener("signed-out", () => { stream.close(); signedOut(); });
  stream?.addEventListener("error", () => { stream.close(); stream = null; });
}

async function mend() {
  // A proxy that buffers lets a stream open, and then passes nothing on.
  const sound = stream && Date.now() - heard < SILENCE && heard > tried;
  if (!sound && (!document.hidden || [...states.values()].some((state) => GOING.includes(state)))) {
    await api("GET", `/api/progress${query()}`).then(show, () => {});
    if (Date.now() - tried > RETRY) connect();
  }
  setTimeout(mend, 2000);
}

export function watch(run) {
  states.set(run.id, states.get(run.id) ?? run.state);
  show([run]);
  connect();
}

if (document.documentElement.dataset.csrf) {
  if (sessionStorage.notice) notice(sessionStorage.notice, { seconds: 20 });
  sessionStorage.removeItem("notice");
  document.addEventListener("visibilitychange", connect);
  addEventListener("pagehide", () => stream?.close());
  connect();
  setTimeout(mend, 2000);
} else {
  sessionStorage.removeItem("runs");
}
