import { Session } from "node:inspector";

const session = new Session();
session.connect();
const classesWithSecrets = new WeakMap();

/** The inspector answers at once on its own thread. */
function ask(method, parameters) {
  const answers = [];
  session.post(method, parameters, (error, answer) => answers.push(error ?? answer));
  if (answers[0] instanceof Error) throw answers[0];
  return answers[0];
}

function hasPrivateFields(Class) {
  if (typeof Class !== "function") return false;
  if (!classesWithSecrets.has(Class))
    classesWithSecrets.set(Class, String(Class).includes("this.#") || hasPrivateFields(Object.getPrototypeOf(Class)));
  return classesWithSecrets.get(Class);
}

/** Only the inspector can see `#private` fields. */
function privateValuesOf(object) {
  if (!hasPrivateFields(Object.getPrototypeOf(object)?.constructor)) return [];
  const objectGroup = "retained";
  globalThis.inspected = object;
  const { objectId } = ask("Runtime.evaluate", { expression: "inspected", objectGroup }).result;
  const { privateProperties = [] } = ask("Runtime.getProperties", { objectId, ownProperties: true });
  ask("Runtime.callFunctionOn", {
    objectId,
    functionDeclaration: "(...values) => void (globalThis.inspected = values)",
    arguments: privateProperties.map(({ value }) => ({ objectId: value?.objectId })),
  });
  ask("Runtime.releaseObjectGroup", { objectGroup });
  const values = globalThis.inspected;
  delete globalThis.inspected;
  return values;
}

/** Counts the objects, properties and elements that can be reached from `root`. Unlike heap size, it never varies. */
export function countRetained(root) {
  const seen = new Set([root]);
  let count = 0;
  for (const object of seen) {
    if (ArrayBuffer.isView(object)) {
      count += object.length;
      continue;
    }
    const children =
      object instanceof Map || object instanceof Set
        ? [...object.keys(), ...object.values()]
        : Object.values(Object.getOwnPropertyDescriptors(object)).map(({ value }) => value);
    children.push(...privateValuesOf(object));
    count += 1 + children.length;
    for (const child of children) if (typeof child === "object" && child !== null) seen.add(child);
  }
  return count;
}
