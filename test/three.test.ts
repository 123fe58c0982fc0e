import {
  Box3,
  BoxGeometry,
  Color,
  Frustum,
  Group,
  Matrix4,
  Mesh,
  MeshBasicMaterial,
  PerspectiveCamera,
  Quaternion,
  Raycaster,
  Vector3,
} from "three";
import { describe, expect, test } from "vitest";
import { defineGame, entity, t } from "wildwire";
import { simulate } from "wildwire/testing";
import { mirror, mirrorInstanced } from "wildwire/three";

const Walker = entity({
  position: t.position(),
  yaw: t.angle({ bits: 16 }),
  aim: t.angle({ bits: 16 }),
  rank: t.int(),
});
const Crate = entity({ at: t.position(), rotation: t.quaternion(), yaw: t.angle() });
const Token = entity({ position: t.position2d(), rotation: t.enum(["left", "right"]) });
const Card = entity({ rank: t.int() });
const Ghost = entity({ position: t.position2d().within(10) });
const Vane = entity({ position: t.position(), rotation: t.quaternion().within(10), aim: t.angle().within(10) });
const game = defineGame({ entities: { Walker, Crate, Token, Card, Ghost, Vane } });

const geometry = new BoxGeometry();
const material = new MeshBasicMaterial();
const at = (x, y = 0, z = 0) => ({ x, y, z });

function world() {
  const net = simulate(game);
  const client = net.join({ at: [0, 0, 0] });
  net.settle();
  const show = () => {
    net.settle();
    client.frame();
  };
  return { net, server: net.server, client, scene: new Group(), show };
}

describe("mirror", () => {
  test("has an object for each entity in view, whether it came before or after the call", () => {
    const { net, server, client, scene } = world();
    server.spawn(Walker, { position: at(1, 2, 3) });
    server.spawn(Walker, { position: at(900) });
    net.settle();
    mirror(client, Walker, scene, () => new Group());
    server.spawn(Walker, { position: at(4, 5, 6) });
    net.settle();
    expect(scene.children.map((object) => object.position.toArray())).toEqual([
      [1, 2, 3],
      [4, 5, 6],
    ]);
  });

  test("removes and disposes of the objects of entities that despawn or go out of range", () => {
    const { server, client, scene, show } = world();
    const [doomed, leaver, stayer] = [1, 2, 3].map((rank) => server.spawn(Walker, { rank }));
    const disposed = [];
    const walkers = mirror(client, Walker, scene, () => new Group(), {
      dispose: (walker, object) => disposed.push([walker.rank, object.parent]),
    });
    show();
    server.despawn(doomed);
    show();
    leaver.position.x = 900;
    show();
    expect(disposed).toEqual([
      [1, null],
      [2, null],
    ]);
    expect(scene.children).toEqual([walkers.objectOf(client.get(stayer))]);
  });

  test("moves an object evenly in frames that fall between ticks", () => {
    const { net, server, client, scene } = world();
    const walker = server.spawn(Walker);
    server.onTick((seconds) => {
      walker.position.x += 3 * seconds;
    });
    mirror(client, Walker, scene, () => new Group());
    net.run(2);
    const xs = Array.from({ length: 20 }, () => {
      net.run(1 / 120);
      client.frame();
      return scene.children[0].position.x;
    });
    for (let i = 1; i < xs.length; i++) expect(xs[i] - xs[i - 1]).toBeCloseTo(3 / 120, 2);
  });

  test.each([
    [undefined, 1],
    ["aim", -0.5],
    [false, 0],
  ])("with rotation: %s, turns an object by %d about Y", (rotation, radians) => {
    const { server, client, scene, show } = world();
    server.spawn(Walker, { yaw: 1, aim: -0.5 });
    mirror(client, Walker, scene, () => new Group(), { rotation });
    show();
    expect(scene.children[0].rotation.y).toBeCloseTo(radians, 3);
  });

  test("prefers a field called rotation to yaw, and finds a position of any name", () => {
    const { server, client, scene, show } = world();
    const tilt = new Quaternion().setFromAxisAngle(new Vector3(1, 0, 0), 0.7);
    server.spawn(Crate, { at: at(7, 8, 9), rotation: tilt, yaw: 2 });
    mirror(client, Crate, scene, () => new Group());
    show();
    expect(scene.children[0].position.toArray()).toEqual([7, 8, 9]);
    expect(scene.children[0].quaternion.angleTo(tilt)).toBeLessThan(0.005);
  });

  test("lays a 2D position on the ground, and ignores a rotation field that is no rotation", () => {
    const { server, client, scene, show } = world();
    server.spawn(Token, { position: { x: 3, y: 4 } });
    mirror(client, Token, scene, () => new Group().rotateY(1));
    show();
    expect(scene.children[0].position.toArray()).toEqual([3, 0, 4]);
    expect(scene.children[0].rotation.y).toBeCloseTo(1);
  });

  test("leaves the object of an entity with no position where it was put", () => {
    const { server, client, scene, show } = world();
    server.spawn(Card, { rank: 5 });
    mirror(client, Card, scene, (card) => new Group().translateX(card.rank));
    show();
    expect(scene.children[0].position.x).toBe(5);
  });

  test("hides an object, and does not update it, while its position is not visible", () => {
    const { server, client, scene, show } = world();
    const ghost = server.spawn(Ghost, { position: { x: 0, y: 40 } });
    mirror(client, Ghost, scene, () => new Group(), { update: (_ghost, object) => object.translateY(1) });
    const drawnAt = (y) => {
      ghost.position.y = y;
      show();
      return scene.children[0].visible && scene.children[0].position.toArray();
    };
    expect([40, 5, 40, 7].map(drawnAt)).toEqual([false, [0, 1, 5], false, [0, 1, 7]]);
  });

  test("does not show an object that the game hid when its position comes back", () => {
    const { server, client, scene, show } = world();
    const ghost = server.spawn(Ghost, { position: { x: 0, y: 40 } });
    mirror(client, Ghost, scene, () => Object.assign(new Group(), { visible: false }));
    show();
    ghost.position.y = 5;
    show();
    expect([scene.children[0].visible, scene.children[0].position.z]).toEqual([false, 5]);
  });

  test.each(["rotation", "aim"])("leaves an object unturned while its %s is not visible", (rotation) => {
    const { server, client, scene, show } = world();
    const turn = new Quaternion().setFromAxisAngle(new Vector3(0, 1, 0), 1);
    const vane = server.spawn(Vane, { position: at(40), rotation: turn, aim: 1 });
    mirror(client, Vane, scene, () => new Group(), { rotation });
    for (const x of [40, 5, 40]) {
      vane.position.x = x;
      show();
      expect(scene.children[0].position.x).toBe(x);
      expect(scene.children[0].rotation.y).toBeCloseTo(x === 5 ? 1 : 0, 1);
    }
  });

  test("names the field when asked to turn by one that cannot", () => {
    const { client, scene } = world();
    expect(() => mirror(client, Walker, scene, () => new Group(), { rotation: "rank" })).toThrow(
      "Walker.rank: a rotation must be",
    );
  });

  test("runs update after placing the object, so its changes show and do not pile up", () => {
    const { server, client, scene, show } = world();
    server.spawn(Walker, { position: at(0, 1), rank: 2 });
    mirror(client, Walker, scene, () => new Group(), { update: (walker, object) => object.translateY(walker.rank) });
    show();
    show();
    expect(scene.children[0].position.y).toBeCloseTo(3);
  });

  test("finds the entity from its object or any part of it, until it leaves", () => {
    const { server, client, scene, show } = world();
    const walker = server.spawn(Walker);
    const hat = new Mesh();
    const walkers = mirror(client, Walker, scene, () => new Group().add(new Group().add(hat)));
    show();
    const seen = client.get(walker);
    expect(walkers.entityOf(hat)).toBe(seen);
    expect(walkers.entityOf(scene)).toBeUndefined();
    server.despawn(walker);
    show();
    expect(walkers.entityOf(hat)).toBeUndefined();
    expect(walkers.objectOf(seen)).toBeUndefined();
  });

  test("goes on with the other entities when making one object throws", () => {
    const { net, server, client, scene, show } = world();
    const [broken] = [1, 2].map((rank) => server.spawn(Walker, { rank }));
    mirror(client, Walker, scene, ({ rank }) => {
      if (rank === 1) throw new Error("No model");
      return new Group();
    });
    expect(() => net.settle()).toThrow("No model");
    server.despawn(broken);
    show();
    expect(scene.children).toHaveLength(1);
  });

  test("once stopped, has disposed of everything and adds nothing", () => {
    const { server, client, scene, show } = world();
    for (const rank of [1, 2]) server.spawn(Walker, { rank });
    const disposed = [];
    const walkers = mirror(client, Walker, scene, () => new Group(), { dispose: ({ rank }) => disposed.push(rank) });
    show();
    walkers.stop();
    walkers.stop();
    server.spawn(Walker);
    show();
    expect(scene.children).toEqual([]);
    expect(disposed.sort()).toEqual([1, 2]);
  });
});

describe("mirrorInstanced", () => {
  function drawn({ mesh }, instanceId) {
    const [matrix, color] = [new Matrix4(), new Color()];
    const [position, quaternion, scale] = [new Vector3(), new Quaternion(), new Vector3()];
    mesh.getMatrixAt(instanceId, matrix);
    matrix.decompose(position, quaternion, scale);
    if (mesh.instanceColor) mesh.getColorAt(instanceId, color);
    return { position, quaternion, scale, color };
  }

  const hitFromAbove = ({ mesh }, x) =>
    new Raycaster(new Vector3(x, 50, 0.1), new Vector3(0, -1, 0)).intersectObject(mesh)[0];

  test("keeps each instance with its entity as the crowd grows and thins, even between frames", () => {
    const { net, server, client, scene } = world();
    const crowd = mirrorInstanced(client, Walker, scene, geometry, material, { color: ({ rank }) => rank });
    const walkers = Array.from({ length: 500 }, (_, rank) => server.spawn(Walker, { position: at(rank / 4), rank }));
    net.settle();
    expect(crowd.mesh.count).toBe(500);
    for (const walker of walkers) if (walker.rank % 5 !== 1) server.despawn(walker);
    net.settle();
    expect(scene.children).toEqual([crowd.mesh]);
    expect(crowd.mesh.count).toBe(100);
    expect(crowd.entityAt(100)).toBeUndefined();
    for (const walker of client.query(Walker)) {
      const instanceId = crowd.instanceIdOf(walker);
      expect(crowd.entityAt(instanceId)).toBe(walker);
      expect(drawn(crowd, instanceId).position.x).toBe(walker.rank / 4);
      expect(drawn(crowd, instanceId).color.getHex()).toBe(walker.rank);
    }
  });

  test("follows changes of colour, scale and rotation in the buffers that it has", () => {
    const { server, client, scene, show } = world();
    const walker = server.spawn(Walker, { rank: 1 });
    const crowd = mirrorInstanced(client, Walker, scene, geometry, material, {
      color: ({ rank }) => (rank > 1 ? 0xff0000 : 0x0000ff),
      scale: ({ rank }) => rank,
    });
    show();
    const buffers = [crowd.mesh.instanceMatrix, crowd.mesh.instanceColor];
    const versions = buffers.map((buffer) => buffer.version);
    walker.rank = 3;
    walker.yaw = 1;
    show();
    const { color, scale, quaternion } = drawn(crowd, 0);
    expect(color.getHex()).toBe(0xff0000);
    expect(scale.y).toBeCloseTo(3);
    expect(quaternion.y).toBeCloseTo(Math.sin(0.5), 3);
    for (const [i, buffer] of buffers.entries()) expect(buffer.version).toBeGreaterThan(versions[i]);
  });

  test("does not carry what update did to one instance over to the next", () => {
    const { server, client, scene, show } = world();
    const cards = [1, 0].map((rank) => server.spawn(Card, { rank }));
    const crowd = mirrorInstanced(client, Card, scene, geometry, material, {
      update({ rank }, { position, quaternion, scale }) {
        if (rank === 0) return;
        position.y += 2;
        quaternion.set(0, 1, 0, 0);
        scale.x *= 2;
      },
    });
    show();
    const [changed, plain] = cards.map((card) => drawn(crowd, crowd.instanceIdOf(client.get(card))));
    expect([changed.position.y, changed.quaternion.y, changed.scale.x]).toEqual([2, 1, 2]);
    expect([plain.position.y, plain.quaternion.y, plain.scale.x]).toEqual([0, 0, 1]);
  });

  test("has nothing for a ray to hit while an entity's position is not visible", () => {
    const { server, client, scene, show } = world();
    const ghost = server.spawn(Ghost, { position: { x: 40, y: 0 } });
    const crowd = mirrorInstanced(client, Ghost, scene, geometry, material);
    const hitsWithGhostAt = (x) => {
      ghost.position.x = x;
      show();
      return [0, 5, 40].filter((rayX) => hitFromAbove(crowd, rayX) !== undefined);
    };
    expect([40, 5, 40].map(hitsWithGhostAt)).toEqual([[], [5], []]);
    expect(crowd.mesh.count).toBe(1);
  });

  test("draws only the entities that pass the filter", () => {
    const { server, client, scene, show } = world();
    const [odd] = [1, 2, 3, 4].map((rank) => server.spawn(Walker, { rank }));
    const crowd = mirrorInstanced(client, Walker, scene, geometry, material, { filter: ({ rank }) => rank % 2 === 0 });
    show();
    server.despawn(odd);
    show();
    expect([0, 1, 2].map((instanceId) => crowd.entityAt(instanceId)?.rank).sort()).toEqual([2, 4, undefined]);
  });

  test("is hit by rays where an entity is now, out to the edge of its scaled shape", () => {
    const { server, client, scene, show } = world();
    const walker = server.spawn(Walker);
    const offCentre = new BoxGeometry().translate(2, 0, 0);
    const crowd = mirrorInstanced(client, Walker, scene, offCentre, material, { scale: () => 4 });
    show();
    expect(crowd.entityAt(hitFromAbove(crowd, 9.9)?.instanceId)).toBe(client.get(walker));
    expect(new Box3().setFromObject(crowd.mesh).max.x).toBe(10);
    walker.position.x = 100;
    show();
    expect(crowd.entityAt(hitFromAbove(crowd, 9.9)?.instanceId)).toBeUndefined();
    expect(crowd.entityAt(hitFromAbove(crowd, 109.9)?.instanceId)).toBe(client.get(walker));
    expect(new Box3().setFromObject(crowd.mesh).max.x).toBe(110);
  });

  test("is culled only while the whole crowd is out of the camera's sight", () => {
    const { server, client, scene, show } = world();
    const walker = server.spawn(Walker, { position: at(0, 0, 50) });
    const crowd = mirrorInstanced(client, Walker, scene, geometry, material);
    const frustum = new Frustum().setFromProjectionMatrix(new PerspectiveCamera().projectionMatrix);
    const isSeenAt = (z) => {
      walker.position.z = z;
      show();
      return frustum.intersectsObject(crowd.mesh);
    };
    expect([50, -50, 50].map(isSeenAt)).toEqual([false, true, false]);
  });

  test("once stopped, has left the scene and follows nothing", () => {
    const { server, client, scene, show } = world();
    server.spawn(Walker);
    const crowd = mirrorInstanced(client, Walker, scene, geometry, material);
    show();
    crowd.stop();
    server.spawn(Walker);
    show();
    expect(scene.children).toEqual([]);
    expect(crowd.mesh.count).toBe(0);
  });
});
