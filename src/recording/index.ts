export { RecordingError } from "./file.ts";
export type { Playback, PlaybackOptions } from "./playback.ts";
export { openPlayback } from "./playback.ts";
export type { Recorder, RecorderOptions } from "./recorder.ts";
export { createRecorder } from "./recorder.ts";
