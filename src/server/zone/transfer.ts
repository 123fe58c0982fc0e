import type { Handle } from "../../store/handle.ts";
import type { Keeper } from "../keeper.ts";

export function transfer<Result>(
  keeper: Keeper | undefined,
  entities: readonly Handle[],
  exchange: () => Result,
): Promise<Result> {
  return new Promise((resolve, reject) => {
    const run = (): void => {
      try {
        const result = exchange();
        resolve(keeper === undefined ? result : keeper.flush().then(() => result));
      } catch (error) {
        reject(error);
      }
    };
    if (keeper?.gather !== undefined && entities.some(({ isCopy }) => isCopy)) keeper.gather(entities, run, reject);
    else run();
  });
}
