// triple.ptx in CUDA C.
__global__ void triple(unsigned* output, const unsigned* input, unsigned inputLength,
                       unsigned term) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  output[i] = 3 * input[i % inputLength] + term;
}
