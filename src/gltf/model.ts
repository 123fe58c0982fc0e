/** Triangles of one material, in the mesh's own coordinates. */
export interface ModelPrimitive {
  /** x, y and z of each vertex. */
  readonly positions: Float32Array;
  /** Three vertices for each triangle, anticlockwise as seen from outside. */
  readonly indices: Uint32Array;
  /** The material's name, or "" if it has none. */
  readonly material: string;
}

export interface ModelMesh {
  readonly name: string;
  readonly primitives: readonly ModelPrimitive[];
}

/** A node that shows a mesh. Nodes that repeat a mesh hold the same `mesh` object. */
export interface ModelNode {
  readonly name: string;
  /** The names of the nodes above it, outermost first. */
  readonly parents: readonly string[];
  /** The custom properties that the editor exported with it. */
  readonly extras: Readonly<Record<string, unknown>>;
  readonly mesh: ModelMesh;
  /** From the mesh's coordinates to the scene's: 16 numbers, column by column, for each copy that the node shows. */
  readonly matrices: Float64Array;
}

/** The shape of a glTF file's scene: no textures, animations, lights or cameras. */
export interface Model {
  /** What errors call it. */
  readonly name: string;
  readonly nodes: readonly ModelNode[];
}
