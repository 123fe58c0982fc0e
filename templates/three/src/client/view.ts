import * as three from "three";
import { CSS2DObject, CSS2DRenderer } from "three/addons/renderers/CSS2DRenderer.js";
import type { Client, ClientEntity } from "wildwire";
import { mirror, mirrorInstanced } from "wildwire/three";
import { Gem, Player } from "../shared/game.ts";
import { ARENA_RADIUS, PLAYER_RADIUS, TREES } from "../shared/movement.ts";

const CAMERA_OFFSET = new three.Vector3(0, 17, 17);
const BODY = new three.CapsuleGeometry(PLAYER_RADIUS, 0.6, 6, 16).translate(0, 0.8, 0);
const EYE = part(new three.SphereGeometry(0.11), 0x10243b);

/** Builds the scene, and returns the function that draws it. The game's x and y are the ground's x and z. */
export function createView(client: Client, canvas: HTMLCanvasElement): (seconds: number) => void {
  const renderer = new three.WebGLRenderer({ canvas, antialias: true, alpha: true });
  renderer.shadowMap.enabled = true;
  const labels = new CSS2DRenderer();
  document.body.append(labels.domElement);
  const camera = new three.PerspectiveCamera(42);
  const scene = new three.Scene().add(...createLights(), ...createIsland());
  let now = 0;

  const players = mirror(client, Player, scene, createCharacter, {
    dispose(_player, character) {
      character.material.dispose();
      // A label takes its element off the page only when it is removed itself.
      character.clear();
    },
  });
  const gold = new three.MeshStandardMaterial({ color: 0xffd84d, emissive: 0x8a4b00, roughness: 0.3 });
  const gems = mirrorInstanced(client, Gem, scene, new three.OctahedronGeometry(0.45), gold, {
    update(gem, { position, quaternion }) {
      position.y = 0.8 + 0.15 * Math.sin(3 * now + gem.id);
      quaternion.setFromAxisAngle(three.Object3D.DEFAULT_UP, 2 * now + gem.id);
    },
  });
  gems.mesh.castShadow = true;

  function resize(): void {
    renderer.setPixelRatio(Math.min(devicePixelRatio, 2));
    renderer.setSize(innerWidth, innerHeight, false);
    labels.setSize(innerWidth, innerHeight);
    camera.aspect = innerWidth / innerHeight;
    camera.updateProjectionMatrix();
  }
  addEventListener("resize", resize);
  resize();

  return (seconds) => {
    now = seconds;
    const own = client.viewTarget?.is(Player) ? players.objectOf(client.viewTarget) : undefined;
    if (own) {
      camera.position.copy(own.position).add(CAMERA_OFFSET);
      camera.lookAt(own.position);
    }
    renderer.render(scene, camera);
    labels.render(scene, camera);
  };
}

function createCharacter({ name, hue }: ClientEntity<typeof Player>) {
  const character = part(BODY, `hsl(${hue}, 85%, 62%)`);
  character.material.flatShading = false;
  for (const x of [-0.18, 0.18]) character.add(EYE.clone().translateX(x).translateY(1.2).translateZ(-0.42));
  const label = Object.assign(document.createElement("span"), { className: "name", textContent: name });
  return character.add(new CSS2DObject(label).translateY(2.4));
}

function createLights(): three.Light[] {
  const sun = new three.DirectionalLight(0xfff1d6, 2.4);
  const reach = ARENA_RADIUS + 3;
  sun.position.set(-12, 24, 8);
  sun.castShadow = true;
  sun.shadow.mapSize.setScalar(2048);
  sun.shadow.normalBias = 0.05;
  Object.assign(sun.shadow.camera, { left: -reach, right: reach, top: reach, bottom: -reach });
  return [sun, new three.HemisphereLight(0xcfeaff, 0x8a7a66, 1.6)];
}

function createIsland(): three.Object3D[] {
  const edge = ARENA_RADIUS + 0.4;
  return [
    part(new three.CylinderGeometry(edge, edge, 0.6, 40), 0x74c365, -0.3),
    part(new three.CylinderGeometry(edge - 0.3, edge - 3, 4, 20), 0x9c7351, -2.6),
    part(new three.CylinderGeometry(3, 3, 0.04, 9), 0xe3d3a3),
    ...TREES.map(({ x, y, radius }) => {
      const tree = new three.Group().add(
        part(new three.CylinderGeometry(0.25, 0.35, 1, 6), 0x7a5238, 0.5),
        part(new three.ConeGeometry(1.2, 1.8, 7), 0x2c8560, 1.5),
        part(new three.ConeGeometry(0.85, 1.5, 7), 0x3a9e6c, 2.4),
      );
      tree.position.set(x, 0, y);
      tree.scale.setScalar(radius);
      return tree;
    }),
  ];
}

function part(geometry: three.BufferGeometry, color: three.ColorRepresentation, height = 0) {
  const mesh = new three.Mesh(geometry, new three.MeshStandardMaterial({ color, flatShading: true }));
  mesh.position.y = height;
  mesh.castShadow = mesh.receiveShadow = true;
  return mesh;
}
