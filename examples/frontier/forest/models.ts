// Thousands of these are in view, so none has a face that cannot be seen, and each tree has a cheaper shape for afar.

import { type BufferGeometry, CylinderGeometry, Group, Mesh, OctahedronGeometry } from "three";
import type { FoliageMesh } from "wildwire/three";
import { box, cone, join, lump, PAINT, painted, pair, TIMBER } from "../stage/shapes.ts";
import { HUT_SIZE, type PlantKind } from "./shared.ts";

const FAR_METRES = 36;
const SUNK_METRES = 0.4;

/** An open tube, or with no `top` an open cone, from one height to another. */
function taper(
  color: number,
  [bottom, top]: [number, number],
  [fromY, toY]: [number, number],
  sides: number,
): BufferGeometry {
  return painted(new CylinderGeometry(top, bottom, toY - fromY, sides, 1, true), color, [0, (fromY + toY) / 2, 0]);
}

function gem(color: number, [x, y, z]: [number, number, number], centre: [number, number, number]): BufferGeometry {
  return painted(new OctahedronGeometry(0.5).scale(x, y, z), color, centre);
}

const trunk = (color: number, radius: number, height: number, sides = 5): BufferGeometry =>
  taper(color, [1.15 * radius, 0.6 * radius], [-SUNK_METRES, height], sides);

/** A tree thins away as it comes between the camera and the player, whom its trunk would hide. */
const TREE_PAINT = PAINT.clone();
TREE_PAINT.onBeforeCompile = (shader) => {
  shader.vertexShader = shader.vertexShader.replace(
    "#include <begin_vertex>",
    `#include <begin_vertex>
    vec3 foot = (modelMatrix * instanceMatrix[3]).xyz;
    float asideMetres = abs((viewMatrix * vec4(foot, 1.0)).x + 0.6);
    transformed.xz *= max(smoothstep(4.9, 5.9, distance(foot.xz, cameraPosition.xz)), smoothstep(0.8, 1.8, asideMetres));`,
  );
};

function tree(geometry: BufferGeometry, far: BufferGeometry): FoliageMesh {
  return { geometry, material: TREE_PAINT, far: { geometry: far, metres: FAR_METRES } };
}

function berries(): BufferGeometry[] {
  return Array.from({ length: 7 }, (_, i) => {
    const [radians, y] = [2.4 * i, 0.35 + 0.095 * i];
    const metres = 0.72 - 0.9 * (y - 0.4) ** 2;
    return gem(0xe0284a, [0.2, 0.2, 0.2], [metres * Math.cos(radians), y, metres * Math.sin(radians)]);
  });
}

const bush = lump(0x3d8a45, [1.6, 1.35, 1.6], [0, 0.45, 0]);

// Crowns start above the camera, which would otherwise spend its time inside them.
export const PLANT_MESHES: Record<PlantKind["name"], FoliageMesh> = {
  pine: tree(
    join(
      trunk(0x6a4630, 0.3, 4.8),
      taper(0x4f9a68, [0, 2], [4.3, 4.6], 6),
      taper(0x2b6b45, [2, 0], [4.6, 7.8], 6),
      taper(0x347a4c, [1.55, 0], [6.2, 9.2], 6).rotateY(0.5),
      taper(0x418b55, [1.05, 0], [7.8, 10.6], 6),
    ),
    join(trunk(0x6a4630, 0.3, 5.5, 3), taper(0x33784b, [2, 0], [4.5, 10.6], 5)),
  ),
  oak: tree(
    join(
      trunk(0x75502f, 0.38, 5.2),
      lump(0x5aa03e, [4.8, 3.5, 4.8], [0, 6.1, 0]),
      lump(0x7ab648, [3, 2.5, 3], [1, 7.3, 0.5]),
    ),
    join(trunk(0x75502f, 0.38, 5.2, 3), gem(0x64a841, [5.4, 4.6, 5.4], [0, 6.4, 0])),
  ),
  birch: tree(
    join(
      trunk(0xece6d6, 0.22, 6),
      ...[1.1, 2.3, 3.2].map((y) => taper(0x4a443c, [0.252 - 0.019 * y, 0.25 - 0.019 * y], [y, y + 0.09], 5)),
      lump(0xb3c94e, [3, 4.8, 3], [0, 6.9, 0]),
    ),
    join(trunk(0xece6d6, 0.22, 6, 3), gem(0xb3c94e, [3.5, 5, 3.5], [0, 6.9, 0])),
  ),
  boulder: {
    geometry: join(lump(0x9a9892, [2, 1.9, 1.8], [0, 0.3, 0]), gem(0x85837e, [1.2, 1.1, 1], [0.6, 0.15, 0.45])),
    material: PAINT,
    far: { geometry: gem(0x9a9892, [2.3, 1.8, 2], [0, 0.25, 0]), metres: FAR_METRES },
    drawMetres: 80,
  },
  stones: {
    geometry: join(gem(0xaeaba3, [0.6, 0.45, 0.5], [0, 0.04, 0]), gem(0x8f8c86, [0.35, 0.3, 0.4], [0.32, 0.02, 0.18])),
    material: PAINT,
    drawMetres: 24,
  },
  bush: { geometry: join(bush, ...berries()), material: PAINT, far: { geometry: bush, metres: 20 }, drawMetres: 55 },
};

/** A cut in the bark, or a chip off a rock. */
export const NOTCH = gem(0xf0d9a6, [0.42, 0.24, 0.42], [0, 0, 0]);

const LOGS = [0x8a5f38, 0x79512f];
const THATCH = 0xc9a552;

/** Its door faces +Z, towards its builder. The stone footing reaches down a slope. */
export const HUT = join(
  box(0x8b8780, [HUT_SIZE.x + 0.1, 2, HUT_SIZE.z + 0.1], [0, -0.8, 0]),
  ...Array.from({ length: 6 }, (_, i) =>
    box(LOGS[i % 2], [HUT_SIZE.x - 0.12 * (i % 2), 0.38, HUT_SIZE.z - 0.12 * ((i + 1) % 2)], [0, 0.39 + 0.38 * i, 0]),
  ),
  painted(new CylinderGeometry(0, 3.3, 1.9, 4).rotateY(Math.PI / 4), THATCH, [0, 3.35, 0]),
  box(0x3b2614, [0.9, 1.8, 0.1], [-0.6, 1.1, HUT_SIZE.z / 2]),
  box(0xffd98a, [0.7, 0.6, 0.1], [0.85, 1.55, HUT_SIZE.z / 2]),
  box(0x8b8780, [0.5, 1.6, 0.5], [1, 3.4, -0.7]),
);

const STEEL = 0xc9d2d8;
const CHASSIS = join(
  box(0xe39a23, [1, 0.5, 1.3], [0, 0.62, 0.1]),
  box(TIMBER, [0.8, 0.25, 0.6], [0, 0.98, 0.4]),
  pair((side) => box(0x34383d, [0.28, 0.45, 1.6], [side * 0.6, 0.23, 0.1])),
  box(0x34383d, [0.14, 0.7, 0.14], [0.3, 1.15, -0.25]),
  cone(0xc9302c, [0.25, 0.25, 0.25], [-0.25, 1, -0.25]),
  box(0x34383d, [0.16, 0.1, 0.7], [0, 0.72, -0.8]),
);
const BLADE = join(...[0, 1, 2].map((i) => box(STEEL, [0.62, 0.03, 0.62], [0, 0, 0]).rotateY((i * Math.PI) / 6)));

/** A tracked saw that faces -Z. */
export class Harvester extends Group {
  private readonly blade = new Mesh(BLADE, PAINT);

  constructor() {
    super();
    this.blade.position.set(0, 0.8, -1.1);
    this.add(new Mesh(CHASSIS, PAINT), this.blade);
  }

  animate(isBusy: boolean): void {
    this.blade.rotation.y = performance.now() / (isBusy ? 30 : 600);
  }
}
