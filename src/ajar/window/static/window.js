// Keeps Now alive, opens the story in place, and traces a selection. The server writes all markup.

const PULSE_MS = 500, RETRY_MS = 3000;
const all = (selector, root = document) => [...root.querySelectorAll(selector)];

// The key is in a cookie by now, and need not stand in the address bar.
const address = new URL(location);
address.searchParams.delete("key");
history.replaceState(null, "", address);

async function get(url) {
  const response = await fetch(url);
  if (!response.ok) throw new Error(response.statusText);
  return response;
}

async function page(url) {
  return new DOMParser().parseFromString(await (await get(url)).text(), "text/html");
}

const now = document.getElementById("now");
const written = new Map(all("[data-part]").map(part => [part.id, part.innerHTML]));
let words = {};

// Only the parts that changed are replaced, so that reading and selecting go on undisturbed.
async function refresh() {
  const url = location.href, fresh = await page(url), focused = document.activeElement.id;
  if (url !== location.href) return;
  for (const part of all("[data-part]", fresh)) {
    if (written.get(part.id) === part.innerHTML) continue;
    written.set(part.id, part.innerHTML);
    document.getElementById(part.id).replaceWith(part);
  }
  now.dataset.version = fresh.getElementById("now").dataset.version;
  document.getElementById(focused)?.focus({preventScroll: true});
  showWords();
}

function showWords() {
  for (const line of all("[data-call]")) {
    const text = words[line.dataset.call] ?? line.textContent;
    if (text.startsWith(line.textContent)) line.append(text.slice(line.textContent.length));
    else line.textContent = text;
  }
  for (const pane of all("[data-lit]")) pane.classList.toggle("speaking", !!words[pane.dataset.lit]);
}

async function pulse() {
  let lost = false;
  try {
    if (!document.hidden) {
      const beat = await (await get("pulse")).json();
      words = beat.words;
      if (beat.version === now.dataset.version) showWords();
      else await refresh();
    }
  } catch {
    lost = true;
  }
  document.getElementById("lost").hidden = !lost;
  setTimeout(pulse, lost ? RETRY_MS : PULSE_MS);
}

if (now) {
  pulse();
  now.addEventListener("click", event => {
    const link = event.target.closest("[data-swap]");
    if (!link) return;
    event.preventDefault();
    history.replaceState(null, "", link.getAttribute("href"));
    refresh();
  });
}

for (const details of all("details[data-load]")) {
  details.addEventListener("toggle", async () => {
    const content = (await page(details.dataset.load)).querySelector("[data-content]");
    details.lastElementChild.replaceWith(content);
  }, {once: true});
}

// A trace looks for whole words, so a word that the selection cuts is completed.
function selectedPhrase() {
  const selection = getSelection(), text = selection.toString();
  if (!text.trim() || document.activeElement.matches("input, textarea")) return "";
  const {startContainer, startOffset, endContainer, endOffset} = selection.getRangeAt(0);
  const before = startContainer.data?.slice(0, startOffset).match(/\p{Cased}{0,40}$/u)[0] ?? "";
  const after = endContainer.data?.slice(endOffset).match(/^\p{Cased}{0,40}/u)[0] ?? "";
  const whole = (/^\p{Cased}/u.test(text) ? before : "") + text + (/\p{Cased}$/u.test(text) ? after : "");
  return whole.trim().split(/\s+/).slice(0, 40).join(" ").slice(0, 500);
}

const trace = document.getElementById("trace");
trace.addEventListener("pointerdown", event => event.preventDefault());
document.addEventListener("selectionchange", () => {
  const phrase = selectedPhrase();
  // A tap on the link clears the selection a moment before it counts as a click.
  if (!phrase) return setTimeout(() => trace.hidden = !selectedPhrase(), 300);
  trace.href = `trace?${new URLSearchParams({phrase})}`;
  trace.hidden = false;
});

for (const name of all("input[name=by]")) name.value ||= sessionStorage.by ?? "";
document.addEventListener("submit", ({target, submitter}) => {
  if (target.elements.by) sessionStorage.by = target.elements.by.value;
  if (submitter?.dataset.busy) submitter.textContent = submitter.dataset.busy;
});
