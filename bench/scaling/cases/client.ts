// A client's frames, which the `frame` benchmark also runs in Chromium.

export { cases } from "../../frame/cases.ts";
