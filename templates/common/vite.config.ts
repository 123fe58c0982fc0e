import { defineConfig } from "vite";
import { gameServer } from "./vite-game-server.ts";

export default defineConfig({
  plugins: [gameServer()],
  // One build makes both the page and the server.
  builder: {},
  environments: {
    client: { build: { outDir: "dist/client", chunkSizeWarningLimit: 1000 } },
    ssr: { build: { outDir: "dist/server", copyPublicDir: false, rolldownOptions: { input: "src/server/main.ts" } } },
  },
});
