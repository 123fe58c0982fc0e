import type * as Module from "@dimforge/rapier3d-deterministic-compat";

export type Rapier = typeof Module;
export type {
  Collider as RapierCollider,
  ColliderDesc,
  KinematicCharacterController,
  RigidBody,
  Shape as RapierShape,
  World,
} from "@dimforge/rapier3d-deterministic-compat";

const PACKAGE = "@dimforge/rapier3d-deterministic-compat";
let loading: Promise<Rapier> | undefined;

async function load(): Promise<Rapier> {
  const rapier = await import("@dimforge/rapier3d-deterministic-compat").catch((cause: unknown) => {
    loading = undefined;
    throw new Error(`physics: the package ${PACKAGE} could not be loaded. Run: npm install ${PACKAGE}@0.21.0`, {
      cause,
    });
  });
  await rapier.init();
  return rapier;
}

/** Starts Rapier once: a second start would replace the memory that the first one's worlds live in. */
export function loadRapier(): Promise<Rapier> {
  loading ??= load();
  return loading;
}
