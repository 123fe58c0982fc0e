import {
  DirectionalLight,
  Fog,
  HemisphereLight,
  Mesh,
  MeshBasicMaterial,
  RingGeometry,
  type Scene,
  ShaderChunk,
  type Vector3,
} from "three";
import { HAZE, Sky, SUNWARDS } from "./sky.ts";
import { VIEW_METRES } from "./space.ts";

/** The fog is solid short of the cull distance, by the camera's arm and a moment's sprint. */
const FOG_END_METRES = VIEW_METRES - 12;
/** Shadows fall within this far of the camera. */
const SHADOW_METRES = 56;
const SHADOW_PIXELS = 2048;
const SWELL_METRES = 0.06;

// three.js measures fog along the line of sight, which would let entities be seen to appear at the screen's edges.
ShaderChunk.fog_vertex = "#ifdef USE_FOG\nvFogDepth = length(mvPosition.xyz);\n#endif";

function makeSea(): Mesh {
  // Fog is worked out at vertices, so the disc needs several rings of them.
  const disc = new RingGeometry(0, VIEW_METRES, 24, 12).rotateX(-Math.PI / 2);
  return new Mesh(disc, new MeshBasicMaterial({ color: 0x3aa6c4, transparent: true, opacity: 0.7 }));
}

function makeSunlight(): DirectionalLight {
  const light = new DirectionalLight(0xffe6bd, 2.5);
  const edge = SHADOW_METRES;
  light.castShadow = true;
  light.shadow.mapSize.setScalar(SHADOW_PIXELS);
  Object.assign(light.shadow, { normalBias: 0.08, radius: 2 });
  Object.assign(light.shadow.camera, { left: -edge, right: edge, top: edge, bottom: -edge, far: 4 * edge });
  return light;
}

/** Adds light, fog, sky and sea. Returns a function that centres them on the camera, and moves them with the time. */
export function addAtmosphere(scene: Scene): (eye: Vector3, seconds: number) => void {
  const [sunlight, sky, sea] = [makeSunlight(), new Sky(), makeSea()];
  scene.fog = new Fog(HAZE, 0.4 * FOG_END_METRES, FOG_END_METRES);
  scene.add(sunlight, sunlight.target, new HemisphereLight(0xcfe2ff, 0x8a8560, 1.45), sky, sea);
  return (eye, seconds) => {
    sky.position.copy(eye);
    sky.animate(seconds);
    sea.position.set(eye.x, SWELL_METRES * Math.sin(seconds), eye.z);
    // In steps, or the edges of shadows would crawl all the time.
    sunlight.target.position.copy(eye).divideScalar(8).round().multiplyScalar(8);
    sunlight.position.copy(sunlight.target.position).addScaledVector(SUNWARDS, 2 * SHADOW_METRES);
  };
}
