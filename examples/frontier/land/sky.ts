import {
  BackSide,
  CircleGeometry,
  Color,
  Float32BufferAttribute,
  Group,
  Mesh,
  MeshBasicMaterial,
  SphereGeometry,
  Vector3,
} from "three";
import { Random } from "wildwire";
import { join, lump } from "../stage/shapes.ts";
import { ease } from "./noise.ts";
import { VIEW_METRES } from "./space.ts";

export const HAZE = new Color(0xc3dcec);
/** Towards the sun, which stands low in the south-west. */
export const SUNWARDS = new Vector3(-0.72, 0.55, 0.42).normalize();

const MIDDLE = new Color(0xa9d0ee);
const ZENITH = new Color(0x3f86d6);
const SKY_METRES = 1.5 * VIEW_METRES;
const CLOUD_COUNT = 22;
const CLOUD_RADIANS_PER_SECOND = 0.003;

function makeDome(): Mesh {
  const dome = new SphereGeometry(SKY_METRES, 16, 32);
  const { position } = dome.attributes;
  const colorAt = (height: number): number[] =>
    HAZE.clone()
      .lerp(MIDDLE, ease((height - 0.06) / 0.2))
      .lerp(ZENITH, ease((height - 0.15) / 0.55))
      .toArray();
  const colors = Array.from({ length: position.count }, (_, i) => colorAt(position.getY(i) / SKY_METRES)).flat();
  dome.setAttribute("color", new Float32BufferAttribute(colors, 3));
  const mesh = new Mesh(dome, new MeshBasicMaterial({ vertexColors: true, side: BackSide, fog: false }));
  // Drawn after the land, so that only the pixels that the land leaves are shaded.
  mesh.renderOrder = 1;
  return mesh;
}

function makeSun(): Mesh {
  const sun = new Mesh(new CircleGeometry(9, 20), new MeshBasicMaterial({ color: 0xfffbe6, fog: false }));
  sun.position.copy(SUNWARDS).setLength(0.95 * SKY_METRES);
  sun.lookAt(0, 0, 0);
  return sun;
}

function makeClouds(): Mesh {
  const random = new Random(4);
  const clouds = Array.from({ length: CLOUD_COUNT }, (_, i) => {
    const puffs = [-1, 0, 1, 0.4].map((side, n) => {
      const size = random.between(14, 22) * (side === 0 ? 1.4 : 1);
      return lump(n === 3 ? 0xe9eef5 : 0xffffff, [size, 0.36 * size, 0.7 * size], [11 * side, n === 3 ? -2 : 0, 0]);
    });
    const rise = random.between(0.27, 0.65);
    const metres = 0.85 * SKY_METRES;
    return join(...puffs)
      .translate(0, metres * Math.sin(rise), metres * Math.cos(rise))
      .rotateY((2 * Math.PI * (i + random.between(0, 0.7))) / CLOUD_COUNT);
  });
  return new Mesh(join(...clouds), new MeshBasicMaterial({ vertexColors: true, fog: false }));
}

export class Sky extends Group {
  private readonly clouds = makeClouds();

  constructor() {
    super();
    this.add(makeDome(), makeSun(), this.clouds);
  }

  /** The time is the server's, so that every player sees the same clouds. */
  animate(seconds: number): void {
    this.clouds.rotation.y = CLOUD_RADIANS_PER_SECOND * seconds;
  }
}
