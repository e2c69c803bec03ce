import { $, call, element } from "./dom.js";
import { draw } from "./drawing.js";
import { History } from "./history.js";
import { Session } from "./session.js";
import { Source } from "./source.js";
import { setUpTeaching } from "./teaching.js";

const RETRY_MILLISECONDS = 2000;
const history = new History();
let [source, session, latestChoice, retry] = [null, null, null, null];
let arrivals = [];

function show(id, text) {
  if ($(id).textContent !== text) $(id).textContent = text;
}

const listener = {
  async frame(picture, reply) {
    await draw($("view"), picture, reply, Boolean(source.stream));
    const hands = (reply.hands ?? []).map((hand) => (hand.handedness ? `${hand.gesture} (${hand.handedness})` : hand.gesture));
    const now = performance.now();
    arrivals = [...arrivals.filter((time) => now - time < 1000), now];
    show("notice", reply.error?.replace("stream: ", "") ?? "");
    show("hands", hands.join(", ") || "No hands");
    show("rate", source.still ? "" : `${arrivals.length} fps`);
    history.add(reply.events ?? [], reply.time);
  },
  ended: (events) => history.add(events),
  failed(message) {
    show("notice", `${message} Trying again…`);
    retry = setTimeout(connect, RETRY_MILLISECONDS);
  },
};

function connect() {
  clearTimeout(retry);
  session?.close();
  if (!source) return;
  if (source.media.ended) source.media.play();
  history.restart();
  session = new Session(source, { model: $("model").value, stages: $("stages").checked }, listener);
}

function stop(message) {
  source?.stop();
  source = null;
  connect();
  show("notice", message);
}

async function use(opening) {
  const choice = (latestChoice = Symbol());
  try {
    const opened = await opening;
    // The camera may be allowed long after a file was dropped.
    if (choice !== latestChoice) return opened.stop();
    stop("");
    source = opened;
    source.stream?.getTracks()[0].addEventListener("ended", () => stop("The camera was disconnected. Choose Use camera."));
    connect();
  } catch (error) {
    if (choice === latestChoice) stop(`${error.message} You can drop a photo or video here instead.`);
  }
}

async function listModels(chosen) {
  const { models, phrases } = await call("GET", "/models");
  history.phrases = phrases;
  $("model").replaceChildren(...models.map((name) => element("option", { value: name, selected: name === chosen }, name)));
  $("download").hidden = !models.includes("taught");
  modelChosen();
}

function modelChosen() {
  sessionStorage.model = $("model").value;
  connect();
}

$("model").onchange = modelChosen;
$("stages").onchange = connect;
$("camera").onclick = () => use(Source.camera());
$("open").onclick = () => $("file").click();
$("file").onchange = ({ target }) => target.files[0] && use(Source.file(target.files[0])).then(() => (target.value = ""));
$("clear").onclick = () => $("transcript").replaceChildren();
document.ondragover = (event) => event.preventDefault();
document.ondrop = (event) => {
  event.preventDefault();
  if (event.dataTransfer.files[0]) use(Source.file(event.dataTransfer.files[0]));
};
setUpTeaching(() => source, listModels);
await listModels(sessionStorage.model).catch((error) => show("notice", error.message));
if (!latestChoice) use(Source.camera());
