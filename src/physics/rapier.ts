// biome-ignore lint/suspicious/noTsIgnore: The error is only there for a game that has not installed the peer.
/** @ts-ignore Kits name these types, and must type-check without Rapier. */
import type * as Module from "@dimforge/rapier3d-deterministic-compat";
import { missingPeer } from "../core/errors.ts";

export type Rapier = typeof Module;
export type RapierCollider = Module.Collider;
export type ColliderDesc = Module.ColliderDesc;
export type KinematicCharacterController = Module.KinematicCharacterController;
export type RigidBody = Module.RigidBody;
export type RapierShape = Module.Shape;
export type World = Module.World;

let loading: Promise<Rapier> | undefined;

async function load(): Promise<Rapier> {
  const rapier = await import("@dimforge/rapier3d-deterministic-compat").catch((cause: unknown) => {
    loading = undefined;
    throw missingPeer("physics", "@dimforge/rapier3d-deterministic-compat@0.21.0", cause);
  });
  await rapier.init();
  return rapier;
}

/** Starts Rapier once: a second start would replace the memory that the first one's worlds live in. */
export function loadRapier(): Promise<Rapier> {
  loading ??= load();
  return loading;
}
