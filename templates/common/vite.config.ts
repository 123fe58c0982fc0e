import { defineConfig } from "vite";
import { gameServer } from "./vite-game-server.ts";

export default defineConfig({
  plugins: [gameServer()],
  // Vite serves the project's files to whoever can play. The first is a save; the rest are what it holds back by default.
  server: {
    fs: {
      deny: ["*.{db,db-*}", ".env", ".env.*", "*.{crt,pem,key,p12,pfx,cer,der}", ".npmrc", ".yarnrc.yml", "**/.git/**"],
    },
  },
  // One build makes both the page and the server.
  builder: {},
  environments: {
    client: { build: { outDir: "dist/client", chunkSizeWarningLimit: 1000 } },
    ssr: { build: { outDir: "dist/server", copyPublicDir: false, rolldownOptions: { input: "src/server/main.ts" } } },
  },
});
