// CUDA C of each kind that CudaKernel.compile takes.

__global__ void saxpy(float a, const float* x, float* y, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) y[i] = a * x[i] + y[i];
}

template <typename T>
__global__ void scale(T* values, T factor) {
  values[threadIdx.x] *= factor;
}

struct Line {
  int slope, intercept;
};

namespace geometry {
__global__ void plot(Line line, short x, int* y) { *y = line.slope * x + line.intercept; }
}  // namespace geometry

// Writes the coordinates of each thread as the digits of a number.
extern "C" __global__ void locate(int* places) {
  const int x = threadIdx.x, y = blockIdx.y, z = threadIdx.z;
  places[(z * gridDim.y + y) * blockDim.x + x] = 100 * z + 10 * y + x;
}
