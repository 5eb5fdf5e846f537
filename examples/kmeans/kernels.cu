// The kernels of one round of k-means. gpu.ts defines PIXELS and LABELS.

// Zeroes what the other kernels add to, with a thread for each sum.
__global__ void clear(int* sums, int count, unsigned long long* totals) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) sums[i] = 0;
  if (i < 2) totals[i] = 0;
}

__device__ int squaredDistance(const unsigned char* a, const unsigned char* b) {
  int sum = 0;
  for (int p = 0; p < PIXELS; p++) sum += (a[p] - b[p]) * (a[p] - b[p]);
  return sum;
}

// Assigns each digit to its nearest centroid, with a thread for each digit. The totals are the
// digits that moved, and the error.
__global__ void assign(const unsigned char* pixels, int count, const unsigned char* centroids,
                       int k, int* clusterOf, unsigned long long* totals) {
  const int digit = blockIdx.x * blockDim.x + threadIdx.x;
  if (digit >= count) return;
  int nearest = 0, least = 0x7fffffff;
  for (int cluster = 0; cluster < k; cluster++) {
    const int distance = squaredDistance(pixels + digit * PIXELS, centroids + cluster * PIXELS);
    if (distance < least) {
      nearest = cluster;
      least = distance;
    }
  }
  if (nearest != clusterOf[digit]) atomicAdd(&totals[0], 1);
  atomicAdd(&totals[1], least);
  clusterOf[digit] = nearest;
}

// Sums the digits by cluster, with a block for each digit and a thread for each pixel.
__global__ void accumulate(const unsigned char* pixels, const unsigned char* labels,
                           const int* clusterOf, int* pixelSums, int* labelCounts) {
  const int digit = blockIdx.x, p = threadIdx.x, cluster = clusterOf[digit];
  if (p == 0) atomicAdd(&labelCounts[cluster * LABELS + labels[digit]], 1);
  atomicAdd(&pixelSums[cluster * PIXELS + p], pixels[digit * PIXELS + p]);
}

// Moves each centroid to its digits' mean, with a block for each cluster and a thread for each
// pixel.
__global__ void average(const int* pixelSums, const int* labelCounts, unsigned char* centroids) {
  const int cluster = blockIdx.x, i = cluster * PIXELS + threadIdx.x;
  int size = 0;
  for (int label = 0; label < LABELS; label++) size += labelCounts[cluster * LABELS + label];
  // Rounds half up, as Math.round does.
  if (size > 0) centroids[i] = (2 * pixelSums[i] + size) / (2 * size);
}
