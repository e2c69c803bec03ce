// A picture with its hands, and on request what the locator sees.

const COLOURS = ["#2fd6a0", "#ffb347", "#6db3ff", "#ff7fb0", "#bb9cff"];
const CHAINS = [[0, 1, 2, 3, 4], [5, 6, 7, 8], [9, 10, 11, 12], [13, 14, 15, 16], [17, 18, 19, 20], [0, 5, 9, 13, 17, 0]];
const WIDTH = 1280;

export const colourOf = (id) => COLOURS[(id - 1) % COLOURS.length];

/** A camera is shown as a mirror. The server always gets it unflipped. */
export async function draw(canvas, picture, reply, mirror) {
  const skin = reply.skin && Object.assign(new Image(), { src: `data:image/png;base64,${reply.skin}` });
  await skin?.decode();
  const scale = WIDTH / Math.max(picture.width, picture.height);
  const [width, height] = [Math.round(picture.width * scale), Math.round(picture.height * scale)];
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const pen = canvas.getContext("2d");
  pen.setTransform(mirror ? -1 : 1, 0, 0, 1, mirror ? width : 0, 0);
  pen.drawImage(skin || picture, 0, 0, width, height);
  pen.resetTransform();

  const at = (x, y) => [mirror ? width - x * scale : x * scale, y * scale];
  const rectangle = ([x1, y1, x2, y2]) => [...at(mirror ? x2 : x1, y1), (x2 - x1) * scale, (y2 - y1) * scale];
  Object.assign(pen, { strokeStyle: "#ffe066", lineWidth: 2, lineJoin: "round" });
  pen.setLineDash([8, 8]);
  for (const box of reply.proposals ?? []) pen.strokeRect(...rectangle(box));
  pen.setLineDash([]);
  for (const hand of (reply.hands ?? []).toReversed()) {
    drawHand(pen, hand, rectangle(hand.box), (hand.landmarks ?? []).map(([x, y]) => at(x, y)));
  }
}

function drawHand(pen, hand, [left, top, width, height], points) {
  const named = hand.gesture !== "unknown";
  const colour = named ? colourOf(hand.id) : "#b4bcc8";
  Object.assign(pen, { strokeStyle: "#ffffffe0", fillStyle: colour, lineWidth: 3 });
  for (const chain of points.length ? CHAINS : []) {
    pen.beginPath();
    chain.forEach((joint) => pen.lineTo(...points[joint]));
    pen.stroke();
  }
  for (const point of points) {
    pen.beginPath();
    pen.arc(...point, Math.min(6, width / 30 + 1), 0, 2 * Math.PI);
    pen.fill();
  }
  Object.assign(pen, { strokeStyle: colour, lineWidth: 4, font: "600 30px system-ui, sans-serif" });
  pen.beginPath();
  pen.roundRect(left, top, width, height, 10);
  pen.stroke();
  const text = named ? `${hand.gesture} ${Math.round(100 * hand.score)}%` : hand.gesture;
  const length = pen.measureText(text).width + 24;
  const [x, y] = [Math.max(Math.min(left - 2, pen.canvas.width - length), 0), Math.max(top - 50, 0)];
  pen.beginPath();
  pen.roundRect(x, y, length, 44, 10);
  pen.fill();
  pen.fillStyle = "#10141b";
  pen.fillText(text, x + 12, y + 32);
}
