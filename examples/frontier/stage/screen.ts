import { PerspectiveCamera, Scene, WebGLRenderer } from "three";
import { CSS2DRenderer } from "three/addons/renderers/CSS2DRenderer.js";
import { VIEW_METRES } from "../land/space.ts";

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
    this.fitWindow();
    addEventListener("resize", () => this.fitWindow());
  }

  /** Calls `prepare` and then draws, once for every frame. */
  animate(prepare: () => void): void {
    this.shapes.setAnimationLoop(() => {
      prepare();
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
