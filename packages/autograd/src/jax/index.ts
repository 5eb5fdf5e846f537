// `@rankwise/autograd/jax`: data-parallel training for jax-js.
import { numpy as np, tree, type JsTree } from "@jax-js/jax";
import type { ProcessGroup } from "@rankwise/core";
import type { Adapter } from "../adapter.js";
import { averageTensors, type AverageOptions } from "../data-parallel/average.js";
import type { Floats } from "../data-parallel/bucket.js";
import { invalidArgument, show } from "../errors.js";

const jaxAdapter: Adapter<np.Array, Floats> = {
  shape: (x) => x.shape,
  read(x) {
    if (!(x instanceof np.Array)) {
      throw invalidArgument(
        `expected a jax-js array outside jit, grad and vmap, but got ${show(x)}`,
      );
    }
    if (x.dtype !== np.float32 && x.dtype !== np.float64) {
      throw invalidArgument(`gradients must be float32 or float64, but one is ${x.dtype}`);
    }
    return (x.ref.dataSync() as Floats).slice();
  },
  create: (elements, shape) =>
    np.array(elements as Float32Array<ArrayBuffer>, {
      shape: [...shape],
      dtype: elements instanceof Float64Array ? np.float64 : np.float32,
    }),
};

/** The name of each leaf, such as `gradients.layers.0.bias`, in the order of `tree.flatten`. */
function leafPaths(node: unknown, path: string): string[] {
  if (!Array.isArray(node) && node?.constructor !== Object) return [path];
  return Object.entries(node as object).flatMap(([key, child]) =>
    leafPaths(child, `${path}.${key}`),
  );
}

/**
 * The mean of every rank's gradient tree, weighted by its samples. It blocks and, like jax-js's own
 * functions, consumes its argument.
 */
export function averageGradients<Tree extends JsTree<np.Array>>(
  group: ProcessGroup,
  gradients: Tree,
  options?: AverageOptions,
): Tree {
  const [leaves, structure] = tree.flatten<np.Array>(gradients);
  const paths = leafPaths(gradients, "gradients");
  const named = leaves.map((leaf, index) => [paths[index]!, leaf] as const);
  const means = averageTensors(jaxAdapter, group, named, options);
  tree.dispose(leaves);
  return tree.unflatten(structure, means) as Tree;
}
