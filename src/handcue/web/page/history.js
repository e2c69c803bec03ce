// Events as a timeline and as a transcript.

import { $, element } from "./dom.js";
import { colourOf } from "./drawing.js";

const SECONDS_SHOWN = 20;
const MOST_PHRASES = 200;

export class History {
  phrases = null;
  spans = [];
  now = 0;

  /** A new connection's clock starts from zero. */
  restart() {
    this.spans = [];
    this.add([], 0);
  }

  add(events, now = this.now) {
    this.now = now;
    for (const event of events) {
      const begun = this.spans.find((span) => span.end === null && span.hands[0] === event.hands[0] && event.kind === "posture");
      if (begun) begun.end = event.end;
      else this.spans.push(event);
      if (event.phase === "start" || event.kind === "motion") this.say(event.gesture);
    }
    this.spans = this.spans.filter((span) => (span.end ?? now) > now - SECONDS_SHOWN);
    this.draw();
  }

  say(gesture) {
    const text = this.phrases ? new Map(Object.entries(this.phrases)).get(gesture) : gesture.replaceAll("_", " ");
    if (!text) return;
    const transcript = $("transcript");
    transcript.append(element("span", {}, text));
    if (transcript.children.length > MOST_PHRASES) transcript.firstChild.remove();
    transcript.scrollTop = transcript.scrollHeight;
  }

  draw() {
    const { width, height } = $("timeline");
    const pen = $("timeline").getContext("2d");
    const x = (time) => ((time - Math.max(this.now - SECONDS_SHOWN, 0)) / SECONDS_SHOWN) * width;
    const lane = height / 3;
    pen.clearRect(0, 0, width, height);
    pen.font = "600 23px system-ui, sans-serif";
    for (const span of this.spans) {
      const motion = span.kind === "motion";
      const left = Math.max(x(span.start), 0);
      const length = Math.max(x(span.end ?? this.now) - left, motion ? pen.measureText(span.gesture).width + 16 : 6);
      const top = lane * (motion ? 2 : (span.hands[0] - 1) % 2) + 4;
      pen.save();
      pen.fillStyle = motion ? "#e9edf3" : colourOf(span.hands[0]);
      pen.beginPath();
      pen.roundRect(left, top, length, lane - 8, 8);
      pen.fill();
      pen.clip();
      pen.fillStyle = "#10141b";
      pen.fillText(span.gesture, left + 8, top + lane - 19);
      pen.restore();
    }
    pen.fillStyle = "#9ca8ba";
    pen.fillRect(x(this.now) - 1, 0, 2, height);
  }
}
