// Turns off fused multiply-add, so that every device rounds alike. The kernels of analysis include it before
// any other header. Compilers differ in which products they fuse with a sum, and a track that differs in its
// last bit can move a plan by pixels.

#pragma OPENCL FP_CONTRACT OFF
