import { BoxGeometry, Frustum, Matrix4, MeshBasicMaterial, Object3D, PerspectiveCamera, Scene, Vector3 } from "three";
import { expect, test } from "vitest";
import { scatter } from "wildwire/foliage";
import { drawFoliage } from "wildwire/three";
import { at, defineGrove, grove, kinds, on } from "./grove.ts";

const look = { geometry: new BoxGeometry(), material: new MeshBasicMaterial() };
const meshes = Object.fromEntries(Object.keys(kinds).map((name) => [name, look]));

function meshesIn(scene) {
  const found = [];
  scene.updateMatrixWorld();
  scene.traverseVisible((object) => object.isInstancedMesh && found.push(object));
  return found;
}

/** The world matrix of each copy that is drawn where an instance stands. */
function drawnAt(scene, { position }) {
  return meshesIn(scene)
    .flatMap((mesh) =>
      Array.from({ length: mesh.count }, (_, i) => mesh.getMatrixAt(i, new Matrix4()).premultiply(mesh.matrixWorld)),
    )
    .filter((matrix) => new Vector3().setFromMatrixPosition(matrix).distanceTo(position) < 0.01)
    .map(({ elements }) => elements.map((part) => Math.round(1000 * part) + 0));
}

test("a tree is drawn once, and in the same pose, as instance, stand-in and entity, which keeps the stand-in's decals", () => {
  const { join, play, forest, pine, willow } = grove({ quietSeconds: 2 });
  const { view } = join();
  const scene = new Scene();
  const disposed = [];
  const drawn = drawFoliage(view, scene, { meshes, dispose: (_instance, object) => disposed.push(object) });
  const poses = () => [pine, willow].map((each) => drawnAt(scene, each));
  const before = poses();
  expect(before.map(({ length }) => length)).toEqual([1, 1]);

  const decal = new Object3D();
  view.onHit(({ instance }) => drawn.objectOf(instance)?.add(decal));
  view.hit(on(pine));
  expect(poses()).toEqual(before);
  play(1, () => expect(poses()).toEqual(before));
  expect([view.shownAs(pine), decal.parent]).toEqual(["entity", drawn.objectOf(pine)]);
  play(2, () => expect(poses()).toEqual(before));
  expect([view.shownAs(pine), disposed]).toEqual(["instance", [decal.parent]]);

  forest.hit(pine, Infinity);
  play(1);
  expect(poses()).toEqual([[], before[1]]);
  forest.regrow(pine);
  play(1);
  expect(poses()).toEqual(before);
  drawn.stop();
  expect(scene.children).toEqual([]);
});

test("tiles are culled one by one, drawn cheaply or not at all from afar, and removed when the player leaves", () => {
  const placement = scatter({ kinds: { pine: 0.1, grass: 0.1 } });
  const { join, play, move } = grove({ defined: defineGrove({ placement }), bare: true });
  const ann = join();
  const [scene, camera, far] = [new Scene(), new PerspectiveCamera(50, 1, 0.1, 500), new BoxGeometry()];
  const cheaper = { pine: { ...look, far: { geometry: far, metres: 100 } }, grass: { ...look, drawMetres: 10 } };
  const { root } = drawFoliage(ann.view, scene, { camera, meshes: { ...meshes, ...cheaper } });
  camera.position.set(32, 2, 32);
  play(0.1);
  const named = (name) => meshesIn(scene).filter((mesh) => mesh.name === name);
  expect([named("grass").length, named("pine").length]).toEqual([1, ann.view.shownTiles.length]);
  expect(named("pine").filter(({ geometry }) => geometry !== far).length).toBe(13);
  const frustum = new Frustum().setFromProjectionMatrix(
    camera.projectionMatrix.clone().multiply(camera.matrixWorldInverse),
  );
  const inView = named("pine").filter((mesh) => frustum.intersectsObject(mesh)).length;
  expect(inView / named("pine").length).toSatisfy((share) => share > 0.1 && share < 0.5);
  move(ann, at(1500, 0, 0));
  play(2);
  expect(root.children.length).toBe(ann.view.shownTiles.length);
  expect(root.children.every(({ position }) => position.x > 1000)).toBe(true);
});

test("a mesh that a kind needs and is not given is named at once", () => {
  const { view } = grove().join();
  expect(() => drawFoliage(view, new Scene(), { meshes: { berry: look } })).toThrow('meshes has no "cliff"');
});
