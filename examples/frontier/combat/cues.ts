import { BoxGeometry, DoubleSide, Mesh, MeshBasicMaterial, RingGeometry, Vector3, type Vector3Like } from "three";
import { CSS2DObject } from "three/addons/renderers/CSS2DRenderer.js";
import type { ClientActor } from "wildwire/abilities";
import { Boss } from "../creatures/shared.ts";
import { Player } from "../players/shared.ts";
import { Burst, type BurstStyle, PUFF, SPARKS } from "../stage/burst.ts";
import { make } from "../stage/elements.ts";
import type { Flash } from "../stage/flashes.ts";
import type { Stage } from "../stage/stage.ts";
import { GroundRing } from "./rings.ts";
import type { Combat } from "./rules.ts";
import { BLIGHT_METRES, Bubbles, Impact, Quake, Spores, STOMP_METRES, Sting, Tracer, Whoosh } from "./shared.ts";

const NUMBER_METRES = 50;
const VENOM = new MeshBasicMaterial({ color: 0xb05cff, fog: false });
const CLOUD: BurstStyle = { material: VENOM, grainMetres: 0.35, spreadMetres: BLIGHT_METRES, fallMetres: -1.5 };
const FUMES: BurstStyle = { material: VENOM, grainMetres: 0.07, spreadMetres: 0.6, fallMetres: -1.2 };
const STREAK = new MeshBasicMaterial({ color: 0xfff6d8, opacity: 0.75, transparent: true, side: DoubleSide });
const ARC = new RingGeometry(1.9, 2.5, 16, 1, Math.PI / 2 - 1.1, 2.2).rotateX(-Math.PI / 2);
const SHAFT = new BoxGeometry(0.05, 0.05, 1).translate(0, 0, 0.5);
const SHOULDER = new Vector3(0.3, 1.4, 0);

/** Draws the cues of combat, whether or not this client sees who caused them. */
export function showCues({ client, scene, camera, abilities, flashes }: Stage): void {
  const { show, burst } = flashes;
  const fumes = new Map<Burst, ClientActor<Combat>>();

  function number(damage: number, point: Vector3Like, kind: string): Flash[] {
    if (camera.position.distanceTo(point) > NUMBER_METRES) return [];
    const object = new CSS2DObject(make("div", `damage ${kind}`, `${Math.round(damage)}`));
    const drift = new Vector3(Math.random() - 0.5, 1.2, Math.random() - 0.5);
    const animate = (age: number): void => {
      object.position.copy(point).addScaledVector(drift, 0.7 + Math.sqrt(age));
      object.element.style.opacity = `${Math.min(1, 3 * (1 - age))}`;
    };
    return [{ object, seconds: 1.2, animate }];
  }

  function wave(color: number, point: Vector3Like, radiusMetres: number): Flash {
    const object = new GroundRing(color, 0.6, 0.7);
    const animate = (age: number): void => {
      object.lay(point, radiusMetres * Math.min(1, 0.3 + 3 * age));
      object.material.opacity = 0.7 * (1 - age);
    };
    return { object, seconds: 0.9, animate, release: () => object.release() };
  }

  abilities.onCue(Impact, ({ target, magnitude = 0, point }) => {
    const style = target?.entity.is(Boss) ? SPARKS : PUFF;
    return (
      point && show(burst(style, point), ...number(magnitude, point, target === abilities.own ? "taken" : "dealt"))
    );
  });
  abilities.onCue(Sting, ({ magnitude = 0, point }) => point && show(...number(magnitude, point, "poison")));
  abilities.onCue(Spores, ({ point }) => point && show(burst(CLOUD, point), wave(0xb05cff, point, BLIGHT_METRES)));
  abilities.onCue(Quake, ({ instigator }) => {
    if (instigator?.entity.is(Boss)) show(wave(0xffd9a0, { ...instigator.entity.position }, STOMP_METRES));
  });

  abilities.onCue(Whoosh, ({ instigator, magnitude: step }) => {
    if (!instigator?.entity.is(Player)) return;
    const object = new Mesh(ARC, STREAK);
    client.interpolate(instigator.entity, "position", object.position).y += 1.1;
    const roll = step === 3 ? 1.3 : step === 2 ? -0.35 : 0.35;
    object.rotation.set(0, client.interpolate(instigator.entity, "yaw"), roll, "YXZ");
    show({ object, seconds: 0.2, animate: (age) => object.scale.setScalar(0.85 + 0.2 * age) });
  });

  abilities.onCue(Tracer, ({ instigator, point }) => {
    if (point === undefined || !instigator?.entity.is(Player)) return;
    const { entity } = instigator;
    const from = SHOULDER.clone()
      .applyAxisAngle(scene.up, client.interpolate(entity, "yaw"))
      .add(client.interpolate(entity, "position"));
    const object = new Mesh(SHAFT, STREAK);
    object.position.copy(point);
    object.lookAt(from);
    show({ object, seconds: 0.25, animate: (age) => object.scale.setZ((1 - age) * from.distanceTo(point)) });
  });

  abilities.onCue(Bubbles, ({ target }) => {
    if (target === undefined) return undefined;
    const object = new Burst(FUMES);
    fumes.set(object, target);
    scene.add(object);
    return () => {
      fumes.delete(object);
      object.removeFromParent().dispose();
    };
  });

  client.onFrame(() => {
    for (const [object, { entity, centre }] of fumes) {
      if (centre !== undefined) object.position.copy(centre);
      object.scale.setScalar(entity.is(Boss) ? 4 : 1);
      object.animate((performance.now() / 1000) % 1);
    }
  });
}
