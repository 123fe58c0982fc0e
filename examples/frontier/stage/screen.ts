import { Mesh, MeshBasicMaterial, type Object3D, PerspectiveCamera, Scene, WebGLRenderer } from "three";
import { CSS2DRenderer } from "three/addons/renderers/CSS2DRenderer.js";
import { VIEW_METRES } from "../land/space.ts";

/** Without a graphics card, real shadows cost too much. `?shadows` in the address asks for them all the same. */
export const HAS_SHADOWS = new URLSearchParams(location.search).has("shadows") || hasGraphicsCard();

function hasGraphicsCard(): boolean {
  const context = document.createElement("canvas").getContext("webgl2", { failIfMajorPerformanceCaveat: true });
  const names = context?.getExtension("WEBGL_debug_renderer_info");
  return (
    context !== null && !/swiftshader|llvmpipe/i.test(names ? context.getParameter(names.UNMASKED_RENDERER_WEBGL) : "")
  );
}

/** All that is lit takes shadows, so no feature has to ask. */
function shade(object: Object3D): void {
  if (!(object instanceof Mesh) || object.material instanceof MeshBasicMaterial) return;
  object.receiveShadow = true;
  object.castShadow = !object.userData.isFlat;
}

/** Draws the scene, and the text that is pinned to it, over the whole window. */
export class Screen {
  readonly scene = new Scene();
  readonly camera = new PerspectiveCamera(60, 1, 0.3, 2 * VIEW_METRES);
  private readonly shapes = new WebGLRenderer({ antialias: true });
  private readonly labels = new CSS2DRenderer();

  constructor() {
    for (const { domElement } of [this.shapes, this.labels]) {
      domElement.className = "layer";
      document.body.append(domElement);
    }
    this.shapes.shadowMap.enabled = HAS_SHADOWS;
    this.fitWindow();
    addEventListener("resize", () => this.fitWindow());
  }

  /** Calls `prepare` and then draws, once for every frame. */
  animate(prepare: () => void): void {
    this.shapes.setAnimationLoop(() => {
      prepare();
      if (HAS_SHADOWS) this.scene.traverse(shade);
      this.shapes.render(this.scene, this.camera);
      this.labels.render(this.scene, this.camera);
    });
  }

  private fitWindow(): void {
    this.shapes.setPixelRatio(Math.min(devicePixelRatio, 2));
    this.shapes.setSize(innerWidth, innerHeight);
    this.labels.setSize(innerWidth, innerHeight);
    this.camera.aspect = innerWidth / innerHeight;
    this.camera.updateProjectionMatrix();
  }
}
