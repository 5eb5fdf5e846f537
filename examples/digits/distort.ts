// Data augmentation: a small affine distortion of a square image, which a seed alone decides.

/** The largest translation, in pixels. */
const MAX_SHIFT = 1;
/** How far each entry of the affine matrix may differ from the identity's. */
const MAX_WARP = 0.15;

/** Counter-based random numbers from -1 to 1: each is a multiply-xorshift hash of its position. */
const uniforms = (seed: number, count: number): number[] =>
  Array.from({ length: count }, (_, i) => {
    let bits = seed * count + i;
    for (let round = 0; round < 3; round++) bits = Math.imul(bits ^ (bits >>> 16), 0x9e3779b1);
    return bits / 2 ** 31;
  });

/** Bilinear interpolation, with black beyond the edges. */
function interpolate(image: Float32Array, side: number, x: number, y: number): number {
  const [left, top] = [Math.floor(x), Math.floor(y)];
  let sum = 0;
  for (let row = Math.max(top, 0); row < Math.min(top + 2, side); row++) {
    for (let column = Math.max(left, 0); column < Math.min(left + 2, side); column++) {
      sum += image[row * side + column] * (1 - Math.abs(x - column)) * (1 - Math.abs(y - row));
    }
  }
  return sum;
}

export function distort(image: Float32Array, side: number, seed: number): Float32Array {
  const [shiftX, shiftY, xx, xy, yx, yy] = uniforms(seed, 6);
  const center = (side - 1) / 2;
  const distorted = new Float32Array(image.length);
  for (let y = 0; y < side; y++) {
    for (let x = 0; x < side; x++) {
      const fromX = x + MAX_SHIFT * shiftX + MAX_WARP * (xx * (x - center) + xy * (y - center));
      const fromY = y + MAX_SHIFT * shiftY + MAX_WARP * (yx * (x - center) + yy * (y - center));
      distorted[y * side + x] = interpolate(image, side, fromX, fromY);
    }
  }
  return distorted;
}
