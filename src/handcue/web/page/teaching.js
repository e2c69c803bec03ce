// Recording examples, dropping bad ones, and teaching them.

import { $, call, element, sleep } from "./dom.js";
import { jpeg } from "./source.js";

const PHOTOS = 8;
const SECONDS_BETWEEN_PHOTOS = 0.35;
const CLIP_SECONDS = 3;

const tell = (...lines) => $("lesson").replaceChildren(...lines.map((line) => element("p", {}, line)));

/** Wire the panel. `currentSource` gives what the page looks at, and `taught` is told each new model's name. */
export function setUpTeaching(currentSource, taught) {
  $("recorder").onsubmit = (event) => {
    event.preventDefault();
    busy($("record"), () => record(currentSource(), $("name").value, new FormData($("recorder")).get("kind")));
  };
  $("teach").onclick = () => busy($("teach"), async () => taught(await teach()));
  busy($("teach"), showRecordings);
}

// A disabled button would lose the keyboard's focus.
async function busy(button, work) {
  if (button.ariaDisabled === "true") return;
  button.ariaDisabled = "true";
  try {
    await work();
  } catch (error) {
    tell(error.message);
  } finally {
    button.ariaDisabled = null;
    $("countdown").textContent = "";
  }
}

async function record(source, gesture, kind) {
  if (!source?.stream?.active) throw new Error("Recording needs the camera. Choose Use camera first.");
  tell();
  for (const count of [3, 2, 1]) {
    $("countdown").textContent = count;
    await sleep(1);
  }
  const save = async (body) => {
    await call("POST", "/recordings", { gesture }, body);
    await showRecordings();
  };
  if (kind === "motion") {
    $("countdown").textContent = "Rest, move, rest";
    return save(await clip(source.stream));
  }
  for (let count = 1; count <= PHOTOS; count++) {
    $("countdown").textContent = `Hold it: ${count} of ${PHOTOS}`;
    await Promise.all([save(jpeg(source.snapshot())), sleep(SECONDS_BETWEEN_PHOTOS)]);
  }
}

async function clip(stream) {
  const recorder = new MediaRecorder(stream);
  const recorded = new Promise((resolve) => (recorder.ondataavailable = (event) => resolve(event.data)));
  recorder.start();
  await sleep(CLIP_SECONDS);
  recorder.stop();
  return recorded;
}

const items = new Map();
const keyOf = ({ gesture, name }) => `${gesture}/${name}`;

async function showRecordings() {
  const recordings = await call("GET", "/recordings");
  const groups = [...Map.groupBy(recordings, (recording) => recording.gesture)];
  $("recordings").replaceChildren(
    ...groups.flatMap(([gesture, members]) => [
      element("h3", {}, gesture, " ", element("small", {}, `${members[0].kind}, ${members.length} recorded`)),
      element("ul", {}, ...members.map(item)),
    ]),
  );
  $("teach").disabled = !recordings.length;
}

function item({ gesture, name }, index) {
  const key = keyOf({ gesture, name });
  if (!items.has(key)) {
    const picture = element("img", { src: `/recordings/thumbnail?${new URLSearchParams({ gesture, name })}`, alt: "" });
    const button = element("button", {}, "×");
    button.onclick = () => busy(button, () => drop(button, { gesture, name }));
    items.set(key, element("li", {}, picture, button));
  }
  items.get(key).lastChild.ariaLabel = `Drop example ${index + 1} of ${gesture}`;
  return items.get(key);
}

async function drop(button, recording) {
  const buttons = () => [...$("recordings").querySelectorAll("button")];
  const place = buttons().indexOf(button);
  await call("DELETE", "/recordings", recording);
  await showRecordings();
  (buttons()[place] ?? buttons().at(-1) ?? $("name")).focus();
}

async function teach() {
  tell("Teaching…");
  const lesson = await call("POST", "/teach");
  const handless = new Set(lesson.handless.map(keyOf));
  items.forEach((node, key) => node.classList.toggle("handless", handless.has(key)));
  tell(
    `Taught ${Object.keys(lesson.counts).join(", ")}. Try it now.`,
    ...(lesson.accuracy === null ? [] : [`Cross-validated accuracy: ${Math.round(100 * lesson.accuracy)}%`]),
    ...lesson.confusions,
    ...(handless.size ? [`No hand was found in ${handless.size} of the examples; they are outlined.`] : []),
    ...(lesson.unreadable ? [`${lesson.unreadable} of the examples could not be read.`] : []),
  );
  return lesson.model;
}
