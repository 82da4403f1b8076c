// For the tracker's kernels, before any other header. Compilers differ in which products they fuse with a sum,
// and a track that differs in its last bit can move a plan by pixels.

#pragma OPENCL FP_CONTRACT OFF
