"""What the operators share on a GPU. Only `kernels` and `tiles` import Triton."""
