import { expect, test, vi } from "vitest";

const imports = vi.hoisted(() => ({ count: 0 }));
vi.mock("@dimforge/rapier3d-deterministic-compat", () => {
  imports.count++;
  throw new Error("Cannot find package");
});

test("Rapier is not loaded until physics is made, and its absence gives the install command", async () => {
  const { createServer, createTiles, defineGame, tileGrid } = await import("wildwire");
  const { createPhysics } = await import("wildwire/physics");
  const tiles = createTiles(createServer(defineGame({})), tileGrid());
  expect(imports.count).toBe(0);
  await expect(createPhysics(tiles)).rejects.toThrow("Run: npm install @dimforge/rapier3d-deterministic-compat@0.21.0");
});
