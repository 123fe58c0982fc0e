import {
  BackSide,
  CircleGeometry,
  Color,
  DirectionalLight,
  Float32BufferAttribute,
  Fog,
  HemisphereLight,
  Mesh,
  MeshBasicMaterial,
  RingGeometry,
  type Scene,
  ShaderChunk,
  SphereGeometry,
  type Vector3,
} from "three";
import { ease } from "./noise.ts";
import { VIEW_METRES } from "./space.ts";

const HAZE = new Color(0xc4deee);
const ZENITH = new Color(0x4f94dc);
/** The fog is solid short of the cull distance, by the camera's arm and a moment's sprint. */
const FOG_END_METRES = VIEW_METRES - 12;
const SKY_METRES = 1.5 * VIEW_METRES;

// three.js measures fog along the line of sight, which would let entities be seen to appear at the screen's edges.
ShaderChunk.fog_vertex = "#ifdef USE_FOG\nvFogDepth = length(mvPosition.xyz);\n#endif";

function makeSky(): Mesh {
  const dome = new SphereGeometry(SKY_METRES, 16, 24);
  const { position } = dome.attributes;
  const colorAt = (y: number): number[] =>
    HAZE.clone()
      .lerp(ZENITH, ease((y / SKY_METRES - 0.08) / 0.55))
      .toArray();
  const colors = Array.from({ length: position.count }, (_, i) => colorAt(position.getY(i))).flat();
  dome.setAttribute("color", new Float32BufferAttribute(colors, 3));
  const sky = new Mesh(dome, new MeshBasicMaterial({ vertexColors: true, side: BackSide, fog: false }));
  // Drawn after the land, so that only the pixels that the land leaves are shaded.
  sky.renderOrder = 1;
  return sky;
}

function makeSun(direction: Vector3): Mesh {
  const sun = new Mesh(new CircleGeometry(9, 20), new MeshBasicMaterial({ color: 0xfffbe6, fog: false }));
  sun.position.copy(direction).setLength(0.9 * SKY_METRES);
  sun.lookAt(0, 0, 0);
  return sun;
}

function makeSea(): Mesh {
  // Fog is worked out at vertices, so the disc needs several rings of them.
  const disc = new RingGeometry(0, VIEW_METRES, 24, 12).rotateX(-Math.PI / 2);
  return new Mesh(disc, new MeshBasicMaterial({ color: 0x3f9fc8, transparent: true, opacity: 0.7 }));
}

/** Adds light, fog, sky and sea. Returns a function that centres them on the camera. */
export function addAtmosphere(scene: Scene): (eye: Vector3) => void {
  const sunlight = new DirectionalLight(0xfff1d6, 2);
  sunlight.position.set(-0.7, 0.6, 0.35);
  const sky = makeSky().add(makeSun(sunlight.position));
  const sea = makeSea();
  scene.fog = new Fog(HAZE, 0.3 * FOG_END_METRES, FOG_END_METRES);
  scene.add(sunlight, new HemisphereLight(0xdcecff, 0x8a8560, 1.6), sky, sea);
  return (eye) => {
    sky.position.copy(eye);
    sea.position.set(eye.x, 0, eye.z);
  };
}
