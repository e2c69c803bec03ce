"""What one server takes."""

UPLOAD_BYTES = 200 * 2**20
UPLOADS_AT_ONCE = 8
FRAME_BYTES = 8 * 2**20
FRAME_PIXELS = 3840 * 2160
STREAMS = 32
RECORDINGS_BYTES = 2 * 2**30
# How long a client may send nothing, and how long it may leave a reply unread.
SILENT_SECONDS = 60.0
UNREAD_SECONDS = 10.0
