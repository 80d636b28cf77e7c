from gpulab.resolve.whole_lab import *
