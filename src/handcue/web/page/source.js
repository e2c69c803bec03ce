// What the page looks at: the camera, a video or a photo.

const LONG_SIDE = 640;
const CAMERA_FAULTS = {
  NotAllowedError: "The camera was refused. Allow it beside the address bar, then choose Use camera.",
  NotFoundError: "No camera was found. Connect one and choose Use camera.",
  NotReadableError: "The camera is in use by another program. Close that and choose Use camera.",
};

export class Source {
  constructor(media, stream = null) {
    Object.assign(this, { media, stream, still: media instanceof HTMLImageElement });
  }

  static async camera() {
    if (!navigator.mediaDevices) throw new Error("Browsers give the camera only to localhost or to https pages.");
    const stream = await navigator.mediaDevices.getUserMedia({ video: { width: 640, height: 480 } }).catch((error) => {
      throw new Error(CAMERA_FAULTS[error.name] ?? `The camera could not be started (${error.message}).`);
    });
    return new Source(await playing({ srcObject: stream }), stream);
  }

  static async file(file) {
    const src = URL.createObjectURL(file);
    try {
      if (!file.type.startsWith("image/")) return new Source(await playing({ src }));
      const image = Object.assign(new Image(), { src });
      await image.decode();
      return new Source(image);
    } catch {
      URL.revokeObjectURL(src);
      throw new Error(`This browser cannot show ${file.name}. The command handcue recognize may still read it.`);
    }
  }

  /** Resolves when there is a picture that has not been seen. */
  nextFrame() {
    return new Promise((resolve) => this.media.requestVideoFrameCallback(resolve));
  }

  /** The picture as it is now. */
  snapshot() {
    const width = this.media.videoWidth ?? this.media.naturalWidth;
    const height = this.media.videoHeight ?? this.media.naturalHeight;
    const scale = Math.min(1, (this.still ? 2 * LONG_SIDE : LONG_SIDE) / Math.max(width, height));
    const canvas = document.createElement("canvas");
    Object.assign(canvas, { width: Math.round(width * scale), height: Math.round(height * scale) });
    canvas.getContext("2d").drawImage(this.media, 0, 0, canvas.width, canvas.height);
    return canvas;
  }

  stop() {
    this.stream?.getTracks().forEach((track) => track.stop());
    if (!this.still) this.media.pause();
    URL.revokeObjectURL(this.media.src);
  }
}

/** The encoder behind toBlob waits for the page to be idle, which costs frames. */
export function jpeg(canvas) {
  const text = atob(canvas.toDataURL("image/jpeg", 0.88).split(",")[1]);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  return bytes;
}

async function playing(properties) {
  const video = Object.assign(document.createElement("video"), { muted: true, playsInline: true }, properties);
  await video.play();
  return video;
}
