// One connection: a source's frames go up one at a time, and each comes back with its result.

import { jpeg } from "./source.js";

export class Session {
  /** The listener has frame(picture, reply), ended(events) and failed(message). */
  constructor(source, options, listener) {
    Object.assign(this, { source, listener, over: false });
    this.socket = new WebSocket(`${location.origin.replace("http", "ws")}/stream?${new URLSearchParams(options)}`);
    this.socket.onopen = () => this.sendFrame();
    this.socket.onmessage = (message) => this.receive(JSON.parse(message.data));
    this.socket.onclose = (event) => this.over || listener.failed(event.reason || "The server does not answer.");
    if (!source.still) source.media.onended = () => this.finish();
  }

  sendFrame() {
    if (this.over || this.socket.readyState !== WebSocket.OPEN) return;
    this.picture = this.source.snapshot();
    if (!this.source.stream && !this.source.still) this.socket.send(JSON.stringify({ time: this.source.media.currentTime }));
    this.socket.send(jpeg(this.picture));
    // Asked for now, so that a frame which comes while the server works is not missed.
    this.upcoming = this.source.still ? null : this.source.nextFrame();
  }

  async receive(reply) {
    if (!("frame" in reply)) return this.listener.ended(reply.events);
    await this.listener.frame(this.picture, reply);
    if (this.source.still) return this.finish();
    await this.upcoming;
    this.sendFrame();
  }

  finish() {
    if (!this.over && this.socket.readyState === WebSocket.OPEN) this.socket.send(JSON.stringify({ finish: true }));
    this.over = true;
  }

  close() {
    this.over = true;
    this.socket.onmessage = null;
    this.socket.close();
  }
}
