import { defineConfig } from "vitest/config";

// Tests import "wildwire" as users do; this condition points that name at the source.
const conditions = ["wildwire-source", "node"];

function project(name: string, include: string[], exclude: string[], testTimeout: number) {
  return { extends: true as const, test: { name, include, exclude, testTimeout, hookTimeout: testTimeout } };
}

export default defineConfig({
  resolve: { conditions },
  ssr: { resolve: { conditions } },
  test: {
    maxConcurrency: 3,
    projects: [
      project("node", ["test/**/*.test.ts"], ["test/{browser,package,services}/**"], 60_000),
      project("services", ["test/services/*.test.ts"], [], 300_000),
      project("browser", ["test/browser/*.test.ts"], [], 180_000),
      project("package", ["test/package/*.test.ts"], [], 600_000),
    ],
  },
});
