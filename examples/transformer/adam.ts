// Adam, a parameter at a time. `tf.train.adam` frees its temporaries only when the whole step is
// done, and they add up to more than ten copies of the model.
import * as tf from "@tensorflow/tfjs";

const [BETA_1, BETA_2, EPSILON] = [0.9, 0.999, 1e-7];

export class Adam extends tf.Optimizer {
  static className = "Adam";
  #learningRate;
  /** By TensorFlow.js's names for them: `variable/m` and `variable/v`. */
  #moments = new Map();

  constructor(learningRate) {
    super();
    this.#learningRate = learningRate;
  }

  applyGradients(gradients) {
    this.incrementIterations();
    const [bias1, bias2] = [BETA_1, BETA_2].map((beta) => 1 - beta ** this.iterations);
    for (const { name, tensor } of gradients) {
      const weight = tf.engine().registeredVariables[name];
      const variables = [weight, this.#moment(weight, "m"), this.#moment(weight, "v")];
      const [w, m, v] = variables.map((variable) => variable.dataSync().slice());
      tensor.dataSync().forEach((gradient, i) => {
        m[i] = BETA_1 * m[i] + (1 - BETA_1) * gradient;
        v[i] = BETA_2 * v[i] + (1 - BETA_2) * gradient * gradient;
        w[i] -= (this.#learningRate * m[i]) / bias1 / (Math.sqrt(v[i] / bias2) + EPSILON);
      });
      tf.tidy(() => {
        [w, m, v].forEach((values, i) => variables[i].assign(tf.tensor(values, weight.shape)));
      });
    }
  }

  async getWeights() {
    const moments = [...this.#moments].map(([name, tensor]) => ({ name, tensor }));
    return [await this.saveIterations(), ...moments];
  }

  async setWeights(weights) {
    const moments = await this.extractIterations(weights);
    this.#moments = new Map(moments.map(({ name, tensor }) => [name, tensor.variable(false)]));
  }

  #moment({ name, shape }, slot) {
    const key = `${name}/${slot}`;
    if (!this.#moments.has(key))
      this.#moments.set(
        key,
        tf.tidy(() => tf.zeros(shape).variable(false)),
      );
    return this.#moments.get(key);
  }
}
