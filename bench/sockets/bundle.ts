// Bundles the core browser client as a game's build would, and prints its gzipped bytes.

import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { build, defaultClientConditions, type Rolldown } from "vite";

const { output } = (await build({
  configFile: false,
  logLevel: "silent",
  resolve: { conditions: ["wildwire-source", ...defaultClientConditions] },
  build: {
    write: false,
    rolldownOptions: {
      input: fileURLToPath(new URL("browser-client.ts", import.meta.url)),
      preserveEntrySignatures: "strict",
    },
  },
})) as Rolldown.RolldownOutput;

console.log(
  output.reduce((bytes, file) => bytes + gzipSync(file.type === "chunk" ? file.code : file.source).length, 0),
);
