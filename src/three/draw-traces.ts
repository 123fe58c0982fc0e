import {
  type BufferGeometry,
  CapsuleGeometry,
  Group,
  LatheGeometry,
  Mesh,
  MeshBasicMaterial,
  type Object3D,
  SphereGeometry,
  Vector2,
  Vector3,
} from "three";
import type { Abilities, Trace } from "../abilities/index.ts";
import type { Client } from "../index.ts";

export interface DrawTracesOptions {
  /** How long each trace stays (default 2). */
  readonly seconds?: number;
}

export interface DrawnTraces {
  /** Holds them all. Hide it to hide them. */
  readonly group: Group;
  /** Removes them, and draws no more. */
  stop(): void;
}

const MOST_TRACES = 64;
const RAY_RADIUS_METRES = 0.02;
const POINT_RADIUS_METRES = 0.12;
const UP = new Vector3(0, 1, 0);

/** For debugging: draws each confirmed trace as a wire shape, green if it hit and yellow if not, with its hits in red. */
export function drawTraces(
  client: Client,
  abilities: Pick<Abilities, "onTrace">,
  parent: Object3D,
  { seconds = 2 }: DrawTracesOptions = {},
): DrawnTraces {
  const [hitWire, missWire, pointWire] = [0x35e06b, 0xffd91f, 0xff2d2d].map(
    (color) => new MeshBasicMaterial({ color, wireframe: true }),
  );
  const group = new Group();
  const drawn: { readonly meshes: Mesh[]; readonly until: number }[] = [];

  function erase(): void {
    for (const mesh of drawn.shift()?.meshes ?? []) mesh.removeFromParent().geometry.dispose();
  }

  const stops = [
    abilities.onTrace((trace) => {
      if (drawn.length >= MOST_TRACES) erase();
      const volume = new Mesh(shapeOf(trace), trace.hits.length > 0 ? hitWire : missWire);
      volume.position.copy(trace.options.shape === "sphere" ? trace.point : trace.origin);
      volume.quaternion.setFromUnitVectors(UP, new Vector3().copy(trace.direction));
      const points = trace.hits.map(({ point }) => {
        const mesh = new Mesh(new SphereGeometry(POINT_RADIUS_METRES, 6, 4), pointWire);
        mesh.position.copy(point);
        return mesh;
      });
      group.add(volume, ...points);
      drawn.push({ meshes: [volume, ...points], until: client.serverTime + seconds });
    }),
    client.onFrame(() => {
      while (drawn.length > 0 && drawn[0].until <= client.serverTime) erase();
    }),
  ];
  parent.add(group);
  return {
    group,
    stop() {
      for (const stop of stops) stop();
      while (drawn.length > 0) erase();
      for (const wire of [hitWire, missWire, pointWire]) wire.dispose();
      group.removeFromParent();
    },
  };
}

/** It starts at the origin and points up. */
function shapeOf({ options }: Trace): BufferGeometry {
  if (options.shape === "sphere") return new SphereGeometry(options.radiusMetres, 12, 8);
  if (options.shape === "cone") {
    const cap = [1, 0.5, 0].map((share) =>
      new Vector2(0, options.rangeMetres).rotateAround(new Vector2(), (-share * options.angleRadians) / 2),
    );
    return new LatheGeometry([new Vector2(), ...cap]);
  }
  const radius = options.shape === "sweep" ? options.radiusMetres : RAY_RADIUS_METRES;
  const length = Math.max(0, options.rangeMetres - radius);
  return new CapsuleGeometry(radius, length, 2, 8).translate(0, length / 2, 0);
}
