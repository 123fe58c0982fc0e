import {
  Box3,
  CapsuleGeometry,
  CircleGeometry,
  Color,
  DirectionalLight,
  HemisphereLight,
  Mesh,
  MeshStandardMaterial,
  PerspectiveCamera,
  Scene,
  Vector3,
  WebGLRenderer,
} from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { connect, predict } from "wildwire";
import { bake } from "wildwire/destruction";
import { readGltf } from "wildwire/gltf";
import { debugDestruction, mirror, mirrorDestructible } from "wildwire/three";
import { disagreement, drawnTriangles } from "../../support/agreement.ts";
import { Player, rangeOf, Shoot, Walk } from "./range.ts";

const { url, name, drawn, baked, scale } = Object.fromEntries(new URLSearchParams(location.search));
const bytesOf = async (path) => (await fetch(`/models/${path}`)).arrayBuffer();
// The server has baked its own, and refuses this client if one cell differs.
const grid = bake(await readGltf(await bytesOf(baked), { readBuffer: bytesOf }), { scale: Number(scale) });
const { Target, game, build } = rangeOf(grid);
const model = (await new GLTFLoader().loadAsync(`/models/${drawn}`)).scene;
model.scale.setScalar(Number(scale));

const scene = new Scene();
const sun = new DirectionalLight(0xffffff, 2);
const ground = new Mesh(new CircleGeometry(20).rotateX(-Math.PI / 2), new MeshStandardMaterial({ color: 0x55804a }));
sun.position.set(-2, 4, 5);
ground.position.y = -0.01;
scene.background = new Color(0xa8cdf0);
scene.add(sun, ground, new HemisphereLight(0xffffff, 0x666666, 1.3));

const client = await connect(game, url, { name });
const { step, destruction } = await build(client, { crumbSeconds: 0.5 });
let go = false;
predict(client, Walk, { step, input: () => ({ go }) });
const body = new CapsuleGeometry(0.35, 1.1).translate(0, 0.9, 0);
const players = mirror(client, Player, scene, () => new Mesh(body, new MeshStandardMaterial({ color: 0x2255ff })));
// Nothing else in the picture is this colour.
const inside = new MeshStandardMaterial({ color: 0xe060c0, roughness: 1 });
const looks = mirrorDestructible(destruction, Target, scene, model, { inside });
const debug = debugDestruction(destruction, scene);
debug.object.visible = false;
setInterval(() => client.frame(), 16);

const renderer = new WebGLRenderer({ antialias: true, preserveDrawingBuffer: true });
const camera = new PerspectiveCamera(45, innerWidth / innerHeight);
const bounds = new Box3().setFromObject(model);
const middle = bounds.getCenter(new Vector3());
camera.position.set(middle.x + 2, middle.y + 0.5, bounds.max.z + 1.5 * bounds.max.y);
camera.lookAt(middle.setZ(bounds.max.z));
renderer.setSize(innerWidth, innerHeight);
document.body.append(renderer.domElement);

const target = () => client.query(Target)[0];

window.range = {
  walk(wanted) {
    go = wanted;
  },
  shoot: (shot) => client.send(Shoot, shot),
  playerZ: () => players.objectOf(client.query(Player)[0]).position.z,
  /** How many cells are left, once all is drawn and the debris has gone. */
  settledCells() {
    const { pieces, crumbs } = destruction.counts;
    const isSettled = target() && destruction.isSettled && looks.isSettled && pieces + crumbs === 0;
    return isSettled ? destruction.cellsOf(target()).count : undefined;
  },
  /** Draws a frame, and counts the pixels that show the inside. */
  draw({ showsPlayer = true, showsBoxes = false } = {}) {
    players.objectOf(client.query(Player)[0]).visible = showsPlayer;
    debug.object.visible = showsBoxes;
    client.frame();
    renderer.render(scene, camera);
    const gl = renderer.getContext();
    const rgba = new Uint8Array(4 * innerWidth * innerHeight);
    gl.readPixels(0, 0, innerWidth, innerHeight, gl.RGBA, gl.UNSIGNED_BYTE, rgba);
    let count = 0;
    for (let at = 0; at < rgba.length; at += 4) if (Math.min(rgba[at], rgba[at + 2]) > 1.5 * rgba[at + 1] + 8) count++;
    return count;
  },
  geometry() {
    const triangles = drawnTriangles(looks.objectOf(target()), grid);
    const { drawnToCells } = disagreement(triangles, destruction.cellsOf(target()));
    return {
      drawnToCells,
      corners: triangles
        .map(({ a, b, c }) => [...a, ...b, ...c].join())
        .sort()
        .join(" "),
    };
  },
};
