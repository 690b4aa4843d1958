const $ = (selector) => document.querySelector(selector);
const issues = [...document.querySelectorAll(".issue")];

$("#theme").hidden = $(".tools").hidden = false;
$("#theme").onclick = () => {
  const { dataset } = document.documentElement;
  const dark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = dark ? "light" : "dark";
};

function filter() {
  const query = $("#search").value.trim().toLowerCase();
  const severities = [...document.querySelectorAll(".tools :checked")].map((box) => box.value);
  const has = (text) => text.toLowerCase().includes(query);
  for (const issue of issues) {
    const named = has(issue.querySelector("summary").textContent);
    let rows = 0;
    for (const row of issue.querySelectorAll("li")) {
      row.hidden = !named && !has(row.textContent) && !has(row.firstChild.href);
      rows += !row.hidden;
    }
    issue.hidden = !severities.includes(issue.dataset.severity) || !(named || rows);
    issue.open = !named && rows > 0;
  }
  $("#nothing").hidden = issues.some((issue) => !issue.hidden);
}
$(".tools").oninput = filter;

function reveal(id) {
  const issue = document.getElementById(id);
  if (!issues.includes(issue)) return;
  if (issue.hidden) {
    $("#search").value = "";
    for (const box of document.querySelectorAll(".tools [type=checkbox]")) box.checked = true;
    filter();
  }
  issue.open = true;
}
$("#fixes").onclick = (event) => reveal(event.target.hash?.slice(1));
reveal(location.hash.slice(1));

let closed = [];
onbeforeprint = () => {
  closed = [...document.querySelectorAll("details:not([open], [data-severity=notice])")];
  for (const details of closed) details.open = true;
};
onafterprint = () => {
  for (const details of closed) details.open = false;
};
