import { PACKAGE } from "../package.ts";

export const TEMPLATES = ["three", "canvas"] as const;
export type Template = (typeof TEMPLATES)[number];

/** A new project's package.json. Its tools have the versions that Wildwire is tested with. */
export function manifestOf(folderName: string, template: Template, wildwire: string): object {
  const drawing = template === "three" ? ["three", "@types/three"] : [];
  const tools = [...drawing, "@types/node", "typescript", "vite", "vitest"].sort();
  return {
    name: packageName(folderName),
    private: true,
    type: "module",
    engines: { node: ">=20.19" },
    scripts: {
      dev: "vite",
      test: "vitest run",
      bots: "wildwire bots src/bot.ts --url ws://localhost:5173/play",
      build: "tsc && vite build",
      start: "node dist/server/main.js",
    },
    dependencies: { sirv: "^3.0.2", wildwire },
    devDependencies: Object.fromEntries(tools.map((name) => [name, PACKAGE.devDependencies[name]])),
  };
}

function packageName(folderName: string): string {
  const name = folderName
    .toLowerCase()
    .match(/[a-z\d]+/g)
    ?.join("-");
  // In a package of that name, "wildwire" would not be the library.
  return name === undefined || name === "wildwire" ? "game" : name;
}
